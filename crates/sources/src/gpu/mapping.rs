//! The attributes that say which blocks or threads run the iterations of a parallel loop.

use spirelet_form::Enumeration;
use spirelet_ir::{AffineExpr, AffineMap, Attr, AttrData, DialectId, Ir, Parser, Printer, Result};

use super::bare;
use crate::keywords::{Keywords, Style};

const IDS: &[(&str, u32)] = &[
    ("x", 0),
    ("y", 1),
    ("z", 2),
    ("linear_dim_0", 3),
    ("linear_dim_1", 4),
    ("linear_dim_2", 5),
    ("linear_dim_3", 6),
    ("linear_dim_4", 7),
    ("linear_dim_5", 8),
    ("linear_dim_6", 9),
    ("linear_dim_7", 10),
    ("linear_dim_8", 11),
    ("linear_dim_9", 12),
];

const fn ids(name: &'static str) -> Keywords {
    Keywords { style: Style::Angled, ..bare(name, IDS) }
}

pub(super) const BLOCKS: Keywords = ids("block");
pub(super) const WARP_GROUPS: Keywords = ids("warpgroup");
pub(super) const WARPS: Keywords = ids("warp");
pub(super) const THREADS: Keywords = ids("thread");
pub(super) const LANES: Keywords = ids("lane");

pub(super) const LOOP_DIM_MAP: &str = "loop_dim_map";
const FIELDS: [&str; 3] = ["processor", "map", "bound"];
const PROCESSORS: Keywords = bare(
    "processor",
    &[
        ("block_x", 0),
        ("block_y", 1),
        ("block_z", 2),
        ("thread_x", 3),
        ("thread_y", 4),
        ("thread_z", 5),
        ("sequential", 6),
    ],
);

/// What runs the iterations of one counter of a parallel loop. Axes 0 to 2 are x, y and z. Those
/// from 3 on are the digits of a linear id, the fastest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Processor {
    /// The blocks along an axis.
    Block(u32),
    /// The threads of a block along an axis.
    Thread(u32),
    /// A warp, a group of warps or a lane, whose sizes depend on the device.
    Subgroup,
    /// Whatever runs the loop, one iteration after another.
    Sequential,
}

impl Processor {
    /// What an entry of the `mapping` of an `scf.forall` or an `scf.parallel` names.
    pub fn from_attr(ir: &Ir, attr: Attr) -> Option<Self> {
        if let Some(&[processor, ..]) = loop_dim_map(ir, attr) {
            return Some(match PROCESSORS.value(ir, processor)? {
                axis @ 0..3 => Self::Block(axis),
                axis @ 3..6 => Self::Thread(axis - 3),
                _ => Self::Sequential,
            });
        }
        let is_subgroup = [WARP_GROUPS, WARPS, LANES].iter().any(|it| it.value(ir, attr).is_some());
        (BLOCKS.value(ir, attr).map(Self::Block))
            .or(THREADS.value(ir, attr).map(Self::Thread))
            .or(is_subgroup.then_some(Self::Subgroup))
    }

    /// The `#gpu.loop_dim_map` that gives a counter to it as it is. Only axes 0 to 2 have one.
    pub fn loop_dim_map(self, ir: &mut Ir) -> Attr {
        let number = match self {
            Self::Block(axis @ 0..3) => axis,
            Self::Thread(axis @ 0..3) => 3 + axis,
            _ => 6,
        };
        let same = AffineMap { dims: 1, symbols: 0, results: [AffineExpr::Dim(0)].into() };
        let same = ir.intern_attr(AttrData::AffineMap(same));
        let params = [PROCESSORS.attr(ir, number), same, same].into();
        ir.intern_attr(AttrData::Dialect { dialect: DialectId::Gpu, name: LOOP_DIM_MAP, params })
    }
}

fn loop_dim_map(ir: &Ir, attr: Attr) -> Option<&[Attr]> {
    match ir.attr_data(attr) {
        AttrData::Dialect { dialect: DialectId::Gpu, name: LOOP_DIM_MAP, params } => Some(params),
        _ => None,
    }
}

/// Reads `processor = block_x, map = (d0) -> (d0), bound = (d0) -> (d0)`, in any order.
pub(super) fn parse(p: &mut Parser<'_>) -> Result<Attr> {
    let mut params = [None; 3];
    p.separated(|p| {
        let field = p.one_of(&FIELDS)?;
        p.expect("=")?;
        params[field] = Some(match field {
            0 => PROCESSORS.parse(p)?,
            _ => p.affine_map().map(|map| p.ir.intern_attr(AttrData::AffineMap(map)))?,
        });
        Ok(())
    })?;
    let params = params.into_iter().collect::<Option<_>>();
    let params = params.ok_or_else(|| p.expected("a `processor`, a `map` and a `bound`"))?;
    Ok(p.ir.intern_attr(AttrData::Dialect { dialect: DialectId::Gpu, name: LOOP_DIM_MAP, params }))
}

pub(super) fn print(p: &mut Printer<'_>, params: &[Attr]) {
    let ir = p.ir;
    p.separated(FIELDS.into_iter().zip(params), |p, (field, &param)| {
        p.text(field).text(" = ");
        match ir.attr_data(param) {
            AttrData::AffineMap(map) => _ = p.display(map),
            _ => PROCESSORS.print(p, PROCESSORS.value(ir, param).unwrap_or_default()),
        }
        p
    });
}
