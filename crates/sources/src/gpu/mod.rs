//! The `gpu` dialect: kernels, what their invocations know and share, and how a host launches them.

mod binary;
mod collectives;
mod functions;
mod host;
mod inline;
mod launch;
mod mapping;
mod matrices;
mod quirks;

use spirelet_form::{Content, Enumeration, Form, Notation, Property, classes, many, one};
use spirelet_ir::{
    Attr, AttrData, Builder, Dialect, DialectId, Error, Ir, Op, OpKind, OpState, Parser, Printer,
    Result, Type, TypeData, Value,
};

use binary::BINARY;
pub use binary::object;
use collectives::*;
pub use collectives::{BarrierScope, BroadcastKind, ShuffleMode};
pub use functions::{
    Attributions, COORDINATES, KERNEL, WORKGROUP_COUNT, attributions, is_kernel, known_block_size,
};
use functions::{FUNC, MODULE, RETURN};
use host::*;
pub use inline::launch_sizes;
use inline::{LAUNCH, TERMINATOR};
use launch::LAUNCH_FUNC;
pub use launch::Launch;
pub use mapping::Processor;
use mapping::{BLOCKS, LANES, THREADS, WARP_GROUPS, WARPS};
pub use matrices::MmaOperation;
use matrices::*;

use crate::classes::{INDEX, is_number};
use crate::keywords::{Keywords, Style, parse_attr, print_attr};
pub use crate::matrix::{MmaMatrix, MmaUse};
use crate::memref::BYTES;
use crate::table::name_by_op;

ops! {
    Gpu "gpu":
    Alloc "alloc" ALLOC,
    AllReduce "all_reduce" ALL_REDUCE,
    Ballot "ballot" BALLOT + READS,
    Barrier "barrier" BARRIER,
    Binary "binary" BINARY,
    BlockDim "block_dim" COORDINATE,
    BlockId "block_id" COORDINATE,
    ClusterBlockId "cluster_block_id" COORDINATE,
    ClusterDim "cluster_dim" COORDINATE,
    ClusterDimBlocks "cluster_dim_blocks" COORDINATE,
    ClusterId "cluster_id" COORDINATE,
    Dealloc "dealloc" DEALLOC,
    DynamicSharedMemory "dynamic_shared_memory" SHARED_MEMORY,
    Func "func" FUNC + ISOLATED,
    GlobalId "global_id" COORDINATE,
    GridDim "grid_dim" COORDINATE,
    HostRegister "host_register" REGISTER,
    HostUnregister "host_unregister" REGISTER,
    InitializeNamedBarrier "initialize_named_barrier" NEW_BARRIER,
    LaneId "lane_id" LANE_ID,
    Launch "launch" LAUNCH,
    LaunchFunc "launch_func" LAUNCH_FUNC,
    Memcpy "memcpy" MEMCPY,
    Memset "memset" MEMSET,
    MmaCompute "subgroup_mma_compute" MMA_COMPUTE,
    MmaConstant "subgroup_mma_constant_matrix" MMA_CONSTANT,
    MmaElementwise "subgroup_mma_elementwise" MMA_ELEMENTWISE,
    MmaExtract "subgroup_mma_extract_thread_local" MMA_EXTRACT,
    MmaInsert "subgroup_mma_insert_thread_local" MMA_INSERT,
    MmaLoad "subgroup_mma_load_matrix" MMA_LOAD + READS,
    MmaStore "subgroup_mma_store_matrix" MMA_STORE,
    Module "module" MODULE + ISOLATED + SYMBOL_TABLE + NO_TERMINATOR + GRAPH,
    NumSubgroups "num_subgroups" SUBGROUP_QUERY,
    Printf "printf" PRINTF,
    Return "return" RETURN,
    Rotate "rotate" ROTATE + READS,
    SetDefaultDevice "set_default_device" SET_DEVICE,
    Shuffle "shuffle" SHUFFLE,
    SubgroupBroadcast "subgroup_broadcast" BROADCAST + READS,
    SubgroupId "subgroup_id" SUBGROUP_QUERY,
    SubgroupReduce "subgroup_reduce" SUBGROUP_REDUCE,
    SubgroupSize "subgroup_size" SUBGROUP_QUERY,
    Terminator "terminator" TERMINATOR,
    ThreadId "thread_id" COORDINATE,
    Wait "wait" WAIT,
    Yield "yield" YIELD,
}

pub(crate) static DIALECT: Dialect = Dialect {
    parse_type: Some(parse_type),
    print_type: Some(print_type),
    parse_attr: Some(|p, name| match name {
        mapping::LOOP_DIM_MAP => p.between("<", ">", mapping::parse),
        binary::OBJECT => p.between("<", ">", binary::parse_object),
        binary::SELECT_OBJECT => binary::parse_selection(p),
        _ => parse_attr(p, name, ATTRIBUTES),
    }),
    print_attr: Some(print_any_attr),
    respell_generic: Some(quirks::respell_generic),
    ..Dialect::new(DialectId::Gpu, "gpu", &OPS)
};

keyword_enum! {
    /// An axis of the grid or of a block.
    Dimension in ["dimension"] {
        X "x" = 0,
        Y "y" = 1,
        Z "z" = 2,
    }
}

keyword_enum! {
    /// Who shares a piece of memory.
    AddressSpace in [] {
        Global "global" = 1,
        Workgroup "workgroup" = 2,
        Private "private" = 3,
        Constant "constant" = 4,
    }
}

impl Dimension {
    /// `#gpu<dim …>`.
    pub fn attr(self, ir: &mut Ir) -> Attr {
        DIMENSIONS.attr(ir, self as u32)
    }
}

/// `#gpu<all_reduce_op …>`.
pub fn reduction_attr(ir: &mut Ir, how: crate::Reduction) -> Attr {
    REDUCTIONS.attr(ir, how as u32)
}

impl Dimension {
    /// All three, in order.
    pub const ALL: [Self; 3] = [Self::X, Self::Y, Self::Z];
}

/// Adds an op that gives an id or a size along one axis, such as `gpu.thread_id`.
pub fn coordinate(builder: &mut Builder<'_>, kind: OpKind, axis: Dimension) -> Value {
    let axis = DIMENSIONS.attr(builder, axis as u32);
    builder.value(OpState::new(kind).attr("dimension", axis), Type::INDEX)
}

impl AddressSpace {
    /// The keyword in `#gpu.address_space<…>`.
    pub fn from_attr(ir: &Ir, attr: Attr) -> Option<Self> {
        Self::from_number(ADDRESS_SPACES.value(ir, attr)?)
    }

    /// `#gpu.address_space<…>`.
    pub fn attr(self, ir: &mut Ir) -> Attr {
        ADDRESS_SPACES.attr(ir, self as u32)
    }
}

const fn bare(name: &'static str, cases: &'static [(&str, u32)]) -> Keywords {
    Keywords { dialect: DialectId::Gpu, name, style: Style::Bare, cases }
}

const DIMENSIONS: Keywords = bare("dim", Dimension::CASES);
const ADDRESS_SPACES: Keywords =
    Keywords { style: Style::Angled, ..bare("address_space", AddressSpace::CASES) };
const ATTRIBUTES: &[&Keywords] = &[
    &ADDRESS_SPACES,
    &DIMENSIONS,
    &REDUCTIONS,
    &SHUFFLE_MODES,
    &BROADCASTS,
    &MMA_OPERATIONS,
    &SCOPES,
    &BLOCKS,
    &WARP_GROUPS,
    &WARPS,
    &THREADS,
    &LANES,
];

classes! {
    PRINTABLE "an integer, an index or a float" |ir, ty| ty == Type::INDEX || is_number(ir, ty),
}

const UPPER_BOUND: Property = Property::optional("upper_bound", Content::Int(Type::INDEX));

const LANE_ID: Form = Form {
    results: &[one("result", INDEX)],
    properties: &[UPPER_BOUND],
    text: Notation::Template("{ upper_bound $upper_bound}#"),
    ..Form::PURE
};

const SUBGROUP_QUERY: Form =
    Form { text: Notation::Template("{ upper_bound $upper_bound}# : &result"), ..LANE_ID };

const COORDINATE: Form = Form {
    properties: &[Property::required("dimension", Content::Keyword(&DIMENSIONS)), UPPER_BOUND],
    text: Notation::Template("  $dimension{ upper_bound $upper_bound}#"),
    name_result: Some(name_coordinate),
    ..LANE_ID
};

const SHARED_MEMORY: Form = Form {
    results: &[one("result", BYTES)],
    text: Notation::Template("# : &result"),
    ..Form::PURE
};

const PRINTF: Form = Form {
    operands: &[many("args", PRINTABLE)],
    properties: &[Property::required("format", Content::String)],
    text: Notation::Template(" $format#{, $args : &args}"),
    ..Form::EMPTY
};

fn name_coordinate(ir: &Ir, op: Op, number: usize, name: &mut String) {
    name_by_op(ir, op, number, name);
    name.extend(["_", Dimension::of(ir, op).map_or("", Dimension::word)]);
}

/// `!gpu.async.token`, which orders the work that a host starts.
pub(crate) fn token() -> TypeData {
    plain_type("async.token")
}

fn plain_type(name: &'static str) -> TypeData {
    TypeData::Dialect { dialect: DialectId::Gpu, name, params: Box::default() }
}

fn print_any_attr(p: &mut Printer<'_>, attr: Attr) {
    let AttrData::Dialect { name, params, .. } = p.ir.attr_data(attr) else {
        return print_attr(p, attr, ATTRIBUTES);
    };
    p.text("#gpu.").text(name);
    match (*name, &**params) {
        (_, []) => return,
        (mapping::LOOP_DIM_MAP, _) => mapping::print(p.text("<"), params),
        (binary::OBJECT, _) => binary::print_object(p.text("<"), params),
        (_, &[choice, ..]) => _ = p.text("<").attr(choice),
    }
    p.text(">");
}

fn parse_type(p: &mut Parser<'_>, name: &str) -> Result<Type> {
    match name {
        "async.token" => Ok(p.ir.intern_type(token())),
        "named_barrier" => Ok(p.ir.intern_type(plain_type("named_barrier"))),
        "mma_matrix" => p.between("<", ">", MmaMatrix::parse),
        _ => Err(Error::new(format!("unknown type `!gpu.{name}`"))
            .suggest(name, ["async.token", "mma_matrix", "named_barrier"])),
    }
}

fn print_type(p: &mut Printer<'_>, ty: Type) {
    match (MmaMatrix::of(p.ir, ty), p.ir.type_data(ty)) {
        (Some(matrix), _) => matrix.print(p),
        (None, TypeData::Dialect { name, .. }) => _ = p.text("!gpu.").text(name),
        _ => {}
    }
}
