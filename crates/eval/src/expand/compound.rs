//! The instructions that take several steps for a lane, or that mix lanes.

use smallvec::smallvec;
use spirelet_grammar::{ExtSet, Instruction, Opcode as Op, glsl, opencl as cl};

use super::{Invoked, Symbol, Symbols, geometry};
use crate::Primitive::{self, *};
use crate::{FloatFormat, LaneType};

type Expansion = for<'a> fn(&Invoked<'a>) -> Option<Symbols<'a>>;

const HALF: LaneType = LaneType::Float(FloatFormat::F16);

pub(super) fn find(instruction: Instruction) -> Option<Expansion> {
    match instruction.set() {
        None => core(instruction.opcode()),
        Some(ExtSet::Glsl) => glsl(instruction.number()),
        Some(ExtSet::OpenCl) => opencl(instruction.number()),
        Some(ExtSet::AmdTrinaryMinMax) => trinary(instruction.name()),
        Some(_) => None,
    }
}

fn core(opcode: Op) -> Option<Expansion> {
    Some(match opcode {
        Op::Bitcast => bitcast,
        Op::Any => |it| reduce(it, Or),
        Op::All => |it| reduce(it, And),
        Op::IAddCarry => {
            |it| join(it.each(|[a, b]| a + b), it.each(|[a, b]| (a + b).is(ULess, a).bits_as(a.ty)))
        }
        Op::ISubBorrow => {
            |it| join(it.each(|[a, b]| a - b), it.each(|[a, b]| a.is(ULess, b).bits_as(a.ty)))
        }
        Op::UMulExtended => |it| multiply_extended(it, UMulHigh),
        Op::SMulExtended => |it| multiply_extended(it, SMulHigh),
        Op::BitFieldInsert => insert_bit_field,
        Op::VectorExtractDynamic => extract_dynamic,
        Op::VectorInsertDynamic => insert_dynamic,
        Op::SDot => |it| integer_dot(it, [SConvert, SConvert], None),
        Op::UDot => |it| integer_dot(it, [UConvert, UConvert], None),
        Op::SUDot => |it| integer_dot(it, [SConvert, UConvert], None),
        Op::SDotAccSat => |it| integer_dot(it, [SConvert, SConvert], Some(SAddSat)),
        Op::UDotAccSat => |it| integer_dot(it, [UConvert, UConvert], Some(UAddSat)),
        Op::SUDotAccSat => |it| integer_dot(it, [SConvert, UConvert], Some(SAddSat)),
        Op::Dot => geometry::dot_product,
        Op::Transpose => geometry::transpose,
        Op::OuterProduct => geometry::outer_product,
        Op::VectorTimesMatrix => geometry::vector_times_matrix,
        Op::MatrixTimesVector | Op::MatrixTimesMatrix => geometry::matrix_product,
        _ => return None,
    })
}

fn glsl(number: u32) -> Option<Expansion> {
    Some(match number {
        glsl::Fma => multiply_add,
        glsl::FMix => |it| it.each(|[x, y, t]| x * (t.number(1.0) - t) + y * t),
        glsl::Modf | glsl::ModfStruct => {
            |it| join(it.each(|[x]| x.unary(ModfFraction)), it.each(|[x]| x.unary(Trunc)))
        }
        glsl::Frexp | glsl::FrexpStruct => |it| {
            let exponent = it.results.get(1)?.lane;
            let significands = it.each(|[x]| x.unary(FrexpSignificand));
            join(significands, it.each(|[x]| x.to(FrexpExponent, exponent)))
        },
        glsl::PackSnorm4x8 => |it| pack(it, |x| normalized_to_int(x, 8, true)),
        glsl::PackUnorm4x8 => |it| pack(it, |x| normalized_to_int(x, 8, false)),
        glsl::PackSnorm2x16 => |it| pack(it, |x| normalized_to_int(x, 16, true)),
        glsl::PackUnorm2x16 => |it| pack(it, |x| normalized_to_int(x, 16, false)),
        glsl::PackHalf2x16 => |it| pack(it, |x| x.to(FConvert, HALF)),
        glsl::UnpackSnorm4x8 => |it| unpack(it, LaneType::Int(8), signed_to_normalized),
        glsl::UnpackUnorm4x8 => |it| unpack(it, LaneType::Int(8), unsigned_to_normalized),
        glsl::UnpackSnorm2x16 => |it| unpack(it, LaneType::Int(16), signed_to_normalized),
        glsl::UnpackUnorm2x16 => |it| unpack(it, LaneType::Int(16), unsigned_to_normalized),
        glsl::UnpackHalf2x16 => |it| unpack(it, HALF, |x| x.to(FConvert, LaneType::F32)),
        glsl::PackDouble2x32 | glsl::UnpackDouble2x32 => bitcast,
        glsl::Length => geometry::length,
        glsl::Distance => geometry::distance,
        glsl::Normalize => geometry::normalize,
        glsl::Cross => geometry::cross,
        glsl::FaceForward => geometry::face_forward,
        glsl::Reflect => geometry::reflect,
        glsl::Refract => geometry::refract,
        glsl::Determinant => geometry::determinant,
        glsl::MatrixInverse => geometry::inverse,
        _ => return None,
    })
}

fn opencl(number: u32) -> Option<Expansion> {
    Some(match number {
        cl::mad => multiply_add,
        cl::mix => |it| it.each(|[x, y, t]| x + (y - x) * t),
        cl::half_recip | cl::native_recip => |it| it.each(|[x]| x.number(1.0) / x),
        cl::u_abs => |it| it.each(|[x]| x),
        cl::fast_length => geometry::length,
        cl::fast_distance => geometry::distance,
        cl::cross => geometry::cross,
        _ => return None,
    })
}

fn trinary(name: &str) -> Option<Expansion> {
    Some(match name {
        "FMin3AMD" => |it| extreme(it, FMin),
        "UMin3AMD" => |it| extreme(it, UMin),
        "SMin3AMD" => |it| extreme(it, SMin),
        "FMax3AMD" => |it| extreme(it, FMax),
        "UMax3AMD" => |it| extreme(it, UMax),
        "SMax3AMD" => |it| extreme(it, SMax),
        "FMid3AMD" => |it| median(it, FMin, FMax),
        "UMid3AMD" => |it| median(it, UMin, UMax),
        "SMid3AMD" => |it| median(it, SMin, SMax),
        _ => return None,
    })
}

fn extreme<'a>(it: &Invoked<'a>, best: Primitive) -> Option<Symbols<'a>> {
    it.each(|[a, b, c]| a.binary(best, b).binary(best, c))
}

fn median<'a>(it: &Invoked<'a>, min: Primitive, max: Primitive) -> Option<Symbols<'a>> {
    it.each(|[a, b, c]| a.binary(min, b).binary(max, a.binary(max, b).binary(min, c)))
}

/// The two members of a struct.
fn join<'a>(first: Option<Symbols<'a>>, second: Option<Symbols<'a>>) -> Option<Symbols<'a>> {
    Some(first?.into_iter().chain(second?).collect())
}

/// A device may or may not round the product.
fn multiply_add<'a>(it: &Invoked<'a>) -> Option<Symbols<'a>> {
    it.each::<3>(|operands| it.recorder.step(Fma, &operands, it.out()).approximate())
}

fn reduce<'a>(it: &Invoked<'a>, primitive: Primitive) -> Option<Symbols<'a>> {
    let [lanes] = it.operands()?;
    Some(smallvec![lanes.iter().copied().reduce(|a, b| a.binary(primitive, b))?])
}

fn multiply_extended<'a>(it: &Invoked<'a>, high: Primitive) -> Option<Symbols<'a>> {
    join(it.each(|[a, b]| a * b), it.each(|[a, b]| a.binary(high, b)))
}

fn insert_bit_field<'a>(it: &Invoked<'a>) -> Option<Symbols<'a>> {
    it.each(|[base, field, offset, count]| {
        let mask = it.recorder.step(BitFieldMask, &[offset, count], base.ty);
        let changes = field.binary(ShiftLeft, offset).binary(Xor, base);
        base.binary(Xor, changes.binary(And, mask))
    })
}

/// For each lane of a vector, whether `index` names it.
fn positions<'a>(index: Symbol<'a>, count: usize) -> impl Iterator<Item = Symbol<'a>> {
    let index = index.binary(IndexBelow, index.number(count as f64));
    (0..count).map(move |at| index.is(IEqual, index.number(at as f64)))
}

fn extract_dynamic<'a>(it: &Invoked<'a>) -> Option<Symbols<'a>> {
    let [vector, &[index]] = it.operands()? else { return None };
    let choices = positions(index, vector.len()).zip(vector).skip(1);
    Some(smallvec![choices.fold(vector[0], |other, (is_it, &lane)| is_it.select(lane, other))])
}

fn insert_dynamic<'a>(it: &Invoked<'a>) -> Option<Symbols<'a>> {
    let [vector, &[new], &[index]] = it.operands()? else { return None };
    let choices = positions(index, vector.len()).zip(vector);
    Some(choices.map(|(is_it, &old)| is_it.select(new, old)).collect())
}

/// A dot product of vectors, or of integers that each pack four bytes.
fn integer_dot<'a>(
    it: &Invoked<'a>,
    widenings: [Primitive; 2],
    accumulate: Option<Primitive>,
) -> Option<Symbols<'a>> {
    let widened = |at: usize| -> Option<Symbols<'a>> {
        let lanes = match &it.operands.get(at)?[..] {
            packed @ [_] => regroup(packed, LaneType::Int(8))?,
            lanes => lanes.into(),
        };
        Some(lanes.iter().map(|lane| lane.to(widenings[at], it.out())).collect())
    };
    let sum = geometry::dot(&widened(0)?, &widened(1)?)?;
    Some(smallvec![match accumulate {
        Some(add) => sum.binary(add, it.operands.get(2)?[0]),
        None => sum,
    }])
}

fn bitcast<'a>(it: &Invoked<'a>) -> Option<Symbols<'a>> {
    let [lanes] = it.operands()?;
    regroup(lanes, it.out())
}

/// The same bits in lanes of another type. The first lane holds the lowest bits.
fn regroup<'a>(lanes: &[Symbol<'a>], ty: LaneType) -> Option<Symbols<'a>> {
    let (from, to) = (lanes.first()?.ty.width(), ty.width());
    let whole = LaneType::Int(from.max(to));
    let shifted = |lane: Symbol<'a>, shift, by: u32| {
        let lane = lane.bits_as(whole);
        if by == 0 { lane } else { lane.binary(shift, lane.number(by.into())) }
    };
    if from % to == 0 {
        let pieces =
            |&lane| (0..from / to).map(move |at| shifted(lane, ShiftRightLogical, at * to));
        return Some(lanes.iter().flat_map(pieces).map(|piece| piece.bits_as(ty)).collect());
    }
    let group = (to / from) as usize;
    (to % from == 0 && lanes.len().is_multiple_of(group)).then_some(())?;
    let joined = |pieces: &[Symbol<'a>]| {
        let placed =
            pieces.iter().zip(0..).map(|(&piece, at)| shifted(piece, ShiftLeft, at * from));
        Some(placed.reduce(|a, b| a.binary(Or, b))?.bits_as(ty))
    };
    lanes.chunks(group).map(joined).collect()
}

fn pack<'a>(it: &Invoked<'a>, narrow: fn(Symbol<'a>) -> Symbol<'a>) -> Option<Symbols<'a>> {
    let [lanes] = it.operands()?;
    regroup(&lanes.iter().copied().map(narrow).collect::<Symbols<'a>>(), it.out())
}

fn unpack<'a>(
    it: &Invoked<'a>,
    piece: LaneType,
    widen: fn(Symbol<'a>) -> Symbol<'a>,
) -> Option<Symbols<'a>> {
    let [lanes] = it.operands()?;
    Some(regroup(lanes, piece)?.into_iter().map(widen).collect())
}

fn normalized_to_int(x: Symbol<'_>, width: u32, is_signed: bool) -> Symbol<'_> {
    let ty = LaneType::Int(width);
    let (least, scale) = if is_signed { (-1.0, ty.sign_bit() - 1) } else { (0.0, ty.mask()) };
    let clamped = x.binary(FMax, x.number(least)).binary(FMin, x.number(1.0));
    let whole = (clamped * x.number(scale as f64)).unary(Round);
    whole.to(FToS, LaneType::I32).bits_as(ty)
}

fn signed_to_normalized(piece: Symbol<'_>) -> Symbol<'_> {
    let x = piece.to(SToF, LaneType::F32);
    (x / x.number((piece.ty.sign_bit() - 1) as f64)).binary(FMax, x.number(-1.0))
}

fn unsigned_to_normalized(piece: Symbol<'_>) -> Symbol<'_> {
    let x = piece.bits_as(LaneType::I32).to(UToF, LaneType::F32);
    x / x.number(piece.ty.mask() as f64)
}
