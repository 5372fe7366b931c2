//! A primitive with its types: what it gives, and when that is defined.

use crate::primitive::Application;
use crate::{Lane, LaneType, Modifiers, Primitive, Rounding, RowLoop};

/// A primitive on lanes of given types.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Operation {
    /// The function.
    pub primitive: Primitive,
    /// The type of each operand. Those that the primitive does not take are ignored.
    pub inputs: [LaneType; 3],
    /// The type of the result.
    pub result: LaneType,
    /// How the result is rounded and limited.
    pub modifiers: Modifiers,
}

impl Primitive {
    /// The operation whose operands and result all have one type.
    pub fn on(self, ty: LaneType) -> Operation {
        self.between(ty, ty)
    }

    /// The operation whose operands all have one type, and whose result has another.
    pub fn between(self, input: LaneType, result: LaneType) -> Operation {
        Operation { primitive: self, inputs: [input; 3], result, modifiers: Modifiers::default() }
    }
}

impl Operation {
    #[inline]
    fn applied(&self, bits: [u64; 3]) -> Application {
        let lane = |at: usize| Lane::new(self.inputs[at], self.flushed(self.inputs[at], bits[at]));
        Application {
            a: lane(0),
            b: lane(1),
            c: lane(2),
            out: self.result,
            modifiers: self.modifiers,
        }
    }

    #[inline]
    fn flushed(&self, ty: LaneType, bits: u64) -> u64 {
        match ty {
            LaneType::Float(format) if self.modifiers.flush_subnormals => format.flush(bits),
            _ => bits,
        }
    }

    /// The bits of the result. There is always one, even where it is not [defined](Self::is_defined).
    #[inline]
    pub fn apply(&self, operands: [u64; 3]) -> u64 {
        let bits = self.primitive.definition()(self.applied(operands));
        self.flushed(self.result, bits & self.result.mask())
    }

    /// As [`apply`](Self::apply), for the same positions of three rows.
    pub fn apply_to_rows(&self, results: &mut [u64], [a, b, c]: [&[u64]; 3]) {
        let compute = self.primitive.definition();
        for (((result, &a), &b), &c) in results.iter_mut().zip(a).zip(b).zip(c) {
            *result =
                self.flushed(self.result, compute(self.applied([a, b, c])) & self.result.mask());
        }
    }

    /// A fast loop that gives what [`apply`](Self::apply) gives. The common operations on lanes
    /// of up to 32 bits have one.
    pub fn row_loop(&self) -> Option<RowLoop> {
        let Modifiers { rounding, saturate, flush_subnormals } = self.modifiers;
        let rounds_as_usual = match self.result {
            LaneType::Float(_) => rounding.is_usual(),
            _ => rounding == Rounding::Unstated,
        };
        let mut loops = self.primitive.loops().iter();
        let found =
            loops.find(|it| self.inputs.starts_with(it.types.0) && it.types.1 == self.result);
        found.filter(|_| rounds_as_usual && !saturate && !flush_subnormals).map(|it| it.run)
    }

    /// Whether SPIR-V says what the result is for these operands.
    pub fn is_defined(&self, operands: [u64; 3]) -> bool {
        use Primitive::*;
        let applied @ Application { a, b, c, out, modifiers } = self.applied(operands);
        let fits =
            |offset: Lane, count: Lane| offset.u().saturating_add(count.u()) <= out.width().into();
        let is_in_range = |least: i128| {
            let whole = applied.whole(a.f()) as i128;
            !a.f().is_nan() && (least..least + (1 << out.width())).contains(&whole)
        };
        match self.primitive {
            UDiv | UMod | UCeilDiv => b.u() != 0,
            SDiv | SRem | SMod | SCeilDiv | SFloorDiv => {
                b.u() != 0 && !(b.s() == -1 && a.u() == a.ty.sign_bit())
            }
            SPow => a.u() != 0 || b.s() >= 0,
            ShiftLeft | ShiftRightLogical | ShiftRightArithmetic => b.u() < a.ty.width().into(),
            BitFieldMask => fits(a, b),
            BitFieldUExtract | BitFieldSExtract => fits(b, c),
            IndexBelow => a.u() < b.u(),
            UClamp => b.u() <= c.u(),
            SClamp => b.s() <= c.s(),
            FToU => modifiers.saturate || is_in_range(0),
            FToS => modifiers.saturate || is_in_range(-i128::from(out.sign_bit())),
            // Which way a half goes is the implementation's choice.
            Round => a.f().fract().abs() != 0.5,
            FMin | FMax => !a.f().is_nan() && !b.f().is_nan(),
            FClamp => !a.f().is_nan() && b.f() <= c.f(),
            NClamp => b.f() <= c.f() || b.f().is_nan() || c.f().is_nan(),
            SmoothStep => a.f() < b.f(),
            FSign => !a.f().is_nan(),
            FrexpSignificand | FrexpExponent => a.f().is_finite(),
            Ldexp => Lane::new(out, self.apply(operands)).f().is_finite(),
            FDiv | FRem | FMod => b.f() != 0.0,
            Sqrt => a.f() >= 0.0,
            InverseSqrt | Log | Log2 | Log10 => a.f() > 0.0,
            Asin | Acos => a.f().abs() <= 1.0,
            Acosh => a.f() >= 1.0,
            Atanh => a.f().abs() < 1.0,
            Atan2 => a.f() != 0.0 || b.f() != 0.0,
            Pow => a.f() > 0.0 || (a.f() == 0.0 && b.f() > 0.0),
            _ => true,
        }
    }
}
