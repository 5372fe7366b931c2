//! `--spirv-promote-to-replicated-constants`: a composite of equal members names that member once.

use hashbrown::HashSet;
use spirelet_dialect::attrs::VceTriple;
use spirelet_dialect::{op, types};
use spirelet_grammar::{Capability, Dim, Extension};
use spirelet_ir::{Attr, AttrData, Ir, Op, Result};

use crate::{Pass, PassContext};

pub(crate) const PASS: Pass = Pass::simple(
    "spirv-promote-to-replicated-constants",
    "Shorten composite constants whose members are equal",
    run,
)
.on("spirv.module");

fn run(ir: &mut Ir, module: Op, _: &PassContext<'_>) -> Result<()> {
    let kept: HashSet<Op> = ir.walk(module).filter_map(|op| subpass_coordinate(ir, op)).collect();
    let ops = ir.collect_ops(module).into_iter().filter(|op| !kept.contains(op));
    if ops.filter_map(|op| promote(ir, op)).count() > 0 {
        declare_extension(ir, module);
    }
    Ok(())
}

/// The op that gives the coordinate of a read from a subpass input, which must be a plain constant.
fn subpass_coordinate(ir: &Ir, read: Op) -> Option<Op> {
    let (op::ImageRead, &[image, coordinate, ..]) = (ir.kind(read), ir.operands(read)) else {
        return None;
    };
    let image = types::as_image(ir, ir.type_of(image))?;
    ir.defining_op(coordinate).filter(|_| image.dim == Dim::SubpassData.0)
}

fn promote(ir: &mut Ir, op: Op) -> Option<()> {
    match ir.kind(op) {
        op::Constant => {
            let (member, _) = repeated(ir, ir.attr(op, "value")?).filter(|found| found.1)?;
            ir.set_kind(op, op::ConstantCompositeReplicateEXT);
            ir.set_attr(op, "value", member);
        }
        op::SpecConstantComposite => {
            let members = ir.as_array(ir.attr(op, "constituents")?).filter(|it| it.len() > 1)?;
            let member = all_equal(members)?;
            ir.set_kind(op, op::SpecConstantCompositeReplicateEXT);
            ir.set_attr(op, "constituents", None);
            ir.set_attr(op, "constituent", member);
        }
        _ => return None,
    }
    Some(())
}

/// The innermost value that fills all of `constant`, and whether it stands there more than once.
fn repeated(ir: &mut Ir, constant: Attr) -> Option<(Attr, bool)> {
    match *ir.attr_data(constant) {
        AttrData::Dense { ty, ref bits } if bits.len() == 1 => {
            let (scalar, bits) = (types::component(ir, ty), bits[0]);
            Some((ir.scalar_attr(scalar, bits), ir.element_count(ty) != Some(1)))
        }
        AttrData::Array(ref members) => {
            let (member, several) = (all_equal(members)?, members.len() > 1);
            let (inner, repeats) = repeated(ir, member).unwrap_or((member, false));
            Some((inner, several || repeats))
        }
        _ => None,
    }
}

fn all_equal(members: &[Attr]) -> Option<Attr> {
    members.first().copied().filter(|first| members.iter().all(|member| member == first))
}

/// Adds what the new ops need to the module's `requires` clause, if it has one.
fn declare_extension(ir: &mut Ir, module: Op) -> Option<()> {
    let mut vce = VceTriple::from_attr(ir, ir.attr(module, "vce_triple")?)?;
    let extension = ir.ident(Extension::SPV_EXT_replicated_composites.name());
    if !vce.capabilities.contains(&Capability::ReplicatedCompositesEXT) {
        vce.capabilities.push(Capability::ReplicatedCompositesEXT);
    }
    if !vce.extensions.contains(&extension) {
        vce.extensions.push(extension);
    }
    let vce = vce.to_attr(ir);
    ir.set_attr(module, "vce_triple", vce);
    Some(())
}
