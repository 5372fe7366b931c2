//! Rewriting the accesses to one buffer as accesses to another with other elements.

use spirelet_dialect::op;
use spirelet_ir::{Builder, Error, Ir, Op, OpKind, OpState, Result, Type, Value};

use super::{AliasedBuffer, BufferElement};
use crate::fold::lanes::build_splat;

/// The most lanes of a vector that needs no capability.
const MOST_LANES: u32 = 4;

/// Rewrites all that uses `address`, the `spirv.mlir.addressof` of `from`.
pub(super) fn redirect(
    ir: &mut Ir,
    address: Op,
    from: AliasedBuffer,
    to: AliasedBuffer,
) -> Result<()> {
    let Some(base) = ir.result(address).filter(|_| from.pointer != to.pointer) else {
        return Ok(());
    };
    ir.set_type(base, to.pointer);
    for chain in ir.users(base) {
        if !matches!(ir.kind(chain), op::AccessChain | op::InBoundsAccessChain)
            || ir.operands(chain).len() < 3
        {
            return Err(refusal(ir, chain, "reaches more than one element of it"));
        }
        if from.element.ty != to.element.ty {
            redirect_chain(ir, chain, from.element, to.element)?;
        }
    }
    Ok(())
}

fn refusal(ir: &Ir, op: Op, cause: &str) -> Error {
    ir.error(op, format!("cannot go through an alias of its buffer, since it {cause}"))
        .with_help("give the buffers that share this binding one element type")
}

fn redirect_chain(
    ir: &mut Ir,
    chain: Op,
    mut from: BufferElement,
    to: BufferElement,
) -> Result<()> {
    let mut operands = ir.operands(chain).to_vec();
    let Some(pointer) = ir.result(chain) else { return Ok(()) };
    let mut builder = Builder::before(ir, chain);
    if let Some(lane) = operands.get(3).copied() {
        if builder.type_of(lane) != builder.type_of(operands[2]) {
            return Err(refusal(&builder, chain, "has indices of two types"));
        }
        let first = offset(&mut builder, op::IMul, operands[2], from.lanes);
        let ty = builder.type_of(lane);
        operands[2] = builder.simple(op::IAdd, &[first, lane], ty);
        operands.truncate(3);
        from = BufferElement { ty: from.scalar, lanes: 1, ..from };
    }
    let piece = rescale(&mut builder, &mut operands, from, to);
    ir.set_own_operands(chain, &operands);
    if piece.ty == from.ty {
        return Ok(());
    }
    if let Some((_, class)) = ir.as_pointer_type(ir.type_of(pointer)) {
        let ty = ir.pointer_type(piece.ty, class);
        ir.set_type(pointer, ty);
    }
    ir.users(pointer).into_iter().try_for_each(|user| match ir.kind(user) {
        op::Load => load(ir, user, chain, from, piece),
        op::Store if from.bytes() == piece.bytes() => {
            let value = ir.operands(user)[1];
            let cast = Builder::before(ir, user).simple(op::Bitcast, &[value], piece.ty);
            ir.set_operand(user, 1, cast);
            Ok(())
        }
        op::Store => Err(refusal(ir, user, "would become several stores")),
        _ => Err(refusal(ir, user, "is neither a load nor a store")),
    })
}

/// Makes the last of `indices` count in `to` and not in `from`, and gives what they now point to.
fn rescale(
    builder: &mut Builder<'_>,
    indices: &mut Vec<Value>,
    from: BufferElement,
    to: BufferElement,
) -> BufferElement {
    let index = indices[2];
    if from.lanes == 1 && to.lanes > 1 && from.bytes() <= to.bytes() {
        let ty = builder.type_of(index);
        let per_vector = build_splat(builder, ty, (to.bytes() / from.bytes()).into());
        indices[2] = builder.simple(op::SDiv, &[index, per_vector], ty);
        let place = builder.simple(op::SMod, &[index, per_vector], ty);
        let step = if from.bytes() == to.bytes() { 1 } else { from.bytes() / to.lane_bytes };
        indices.push(if step == 1 { place } else { offset(builder, op::IMul, place, step) });
        return BufferElement { ty: to.scalar, lanes: 1, ..to };
    }
    if from.bytes() > to.bytes() {
        indices[2] = offset(builder, op::IMul, index, from.bytes() / to.bytes());
    }
    to
}

fn offset(builder: &mut Builder<'_>, kind: OpKind, index: Value, amount: u32) -> Value {
    let ty = builder.type_of(index);
    let amount = build_splat(builder, ty, amount.into());
    builder.simple(kind, &[index, amount], ty)
}

/// Replaces the load of a `whole` with loads of consecutive pieces, the first through `chain`.
fn load(
    ir: &mut Ir,
    load: Op,
    chain: Op,
    whole: BufferElement,
    piece: BufferElement,
) -> Result<()> {
    let count = whole.bytes() / piece.bytes();
    let joins_as_lanes = piece.bytes() >= whole.lane_bytes;
    if !joins_as_lanes && count * piece.lanes > MOST_LANES {
        return Err(refusal(ir, load, "would need a vector of over four lanes"));
    }
    let mut builder = Builder::before(ir, load);
    let mut attrs = builder.attrs(load);
    if count > 1 && builder.lookup(attrs, "alignment").is_some() {
        let alignment = builder.int_attr(Type::I32, piece.lane_bytes);
        attrs = builder.dict_with(attrs, "alignment", Some(alignment));
    }
    let mut indices = builder.operands(chain).to_vec();
    let mut pointer = builder.operands(load)[0];
    let mut pieces = Vec::new();
    for number in 0..count {
        if let (1.., Some(last)) = (number, indices.last_mut()) {
            *last = offset(&mut builder, op::IAdd, *last, 1);
            let mut next = OpState::new(builder.kind(chain)).operands(indices.iter().copied());
            next.add_entries(builder.entries(builder.attrs(chain)));
            let ty = builder.type_of(pointer);
            pointer = builder.value(next, ty);
        }
        let mut state = OpState::new(op::Load).operands([pointer]);
        state.add_entries(builder.entries(attrs));
        pieces.push(builder.value(state, piece.ty));
    }
    let value = join(&mut builder, pieces, whole, piece);
    ir.replace_op(load, &[value]);
    Ok(())
}

fn join(
    builder: &mut Builder<'_>,
    mut pieces: Vec<Value>,
    whole: BufferElement,
    piece: BufferElement,
) -> Value {
    let lanes_in_piece = piece.bytes() / whole.lane_bytes;
    if lanes_in_piece == 0 {
        let ty = builder.vector_type(whole.bytes() / piece.lane_bytes, piece.scalar);
        let joined = builder.simple(op::CompositeConstruct, &pieces, ty);
        return builder.simple(op::Bitcast, &[joined], whole.ty);
    }
    if whole.scalar != piece.scalar {
        let ty = match lanes_in_piece {
            1 => whole.scalar,
            lanes => builder.vector_type(lanes, whole.scalar),
        };
        for piece in &mut pieces {
            *piece = builder.simple(op::Bitcast, &[*piece], ty);
        }
    }
    match *pieces {
        [only] => only,
        _ => builder.simple(op::CompositeConstruct, &pieces, whole.ty),
    }
}
