//! Printing and then parsing gives back the same type, attribute or float.

use proptest::prelude::*;
use spirelet_ir::{Attr, AttrData, FloatKind, Ir, Parser, Signedness, Type, TypeData};

const FLOATS: [FloatKind; 6] = {
    use FloatKind::*;
    [F16, BF16, F32, F64, F8E4M3FN, F8E5M2]
};

/// Spends random numbers on building types and attributes.
struct Generator<'a> {
    ir: Ir,
    choices: std::slice::Iter<'a, u64>,
}

impl Generator<'_> {
    fn bits(&mut self) -> u64 {
        self.choices.next().copied().unwrap_or(0)
    }

    fn below(&mut self, bound: usize) -> usize {
        self.bits() as usize % bound
    }

    fn several<T>(&mut self, mut make: impl FnMut(&mut Self) -> T) -> Box<[T]> {
        (0..self.below(4)).map(|_| make(self)).collect()
    }

    fn scalar(&mut self) -> Type {
        let signedness =
            [Signedness::Signless, Signedness::Signed, Signedness::Unsigned][self.below(3)];
        let data = match self.below(3) {
            0 => TypeData::Int { width: [1, 7, 8, 32, 64][self.below(5)], signedness },
            1 => TypeData::Float(FLOATS[self.below(FLOATS.len())]),
            _ => TypeData::Index,
        };
        self.ir.intern_type(data)
    }

    fn scalar_bits(&mut self, ty: Type) -> u64 {
        self.bits() >> (64 - self.ir.bit_width(ty).unwrap())
    }

    fn ty(&mut self) -> Type {
        let extents =
            |g: &mut Self| Some(g.several(|g| g.below(4).checked_sub(1).map(|it| it as i64)));
        let data = match self.below(7) {
            1 => TypeData::Vector {
                shape: self.several(|g| 1 + g.below(6) as i64)[..].into(),
                scalable: 0,
                element: self.scalar(),
            },
            2 => TypeData::Tensor { shape: extents(self), element: self.scalar(), encoding: None },
            3 => TypeData::MemRef {
                shape: extents(self),
                element: self.scalar(),
                layout: None,
                space: None,
            },
            4 => TypeData::Tuple(self.several(Self::ty)),
            5 => TypeData::Function {
                inputs: self.several(Self::ty),
                results: self.several(Self::ty),
            },
            _ => return self.scalar(),
        };
        self.ir.intern_type(data)
    }

    fn name(&mut self) -> spirelet_ir::Ident {
        let bytes = self.bits().to_le_bytes();
        let length = 1 + self.below(8);
        self.ir.ident(&bytes[..length])
    }

    fn attr(&mut self) -> Attr {
        let data = match self.below(8) {
            1 => AttrData::String(self.name()),
            2 => AttrData::Type(self.ty()),
            3 => AttrData::Array(self.several(Self::attr)),
            4 => AttrData::Symbol { root: self.name(), nested: self.several(Self::name) },
            5 => {
                let entries = self.several(|g| (g.name(), g.attr()));
                AttrData::Dict(self.ir.dict(entries))
            }
            6 => return self.dense(),
            _ => {
                let ty = self.scalar();
                let bits = self.scalar_bits(ty);
                return self.ir.scalar_attr(ty, bits);
            }
        };
        self.ir.intern_attr(data)
    }

    fn dense(&mut self) -> Attr {
        let (element, shape) = (self.scalar(), self.several(|g| 1 + g.below(7) as i64));
        let bits: Vec<_> = (0..shape.iter().product()).map(|_| self.scalar_bits(element)).collect();
        let ty =
            self.ir.intern_type(TypeData::Vector { shape: shape[..].into(), scalable: 0, element });
        self.ir.dense_attr(ty, &bits)
    }
}

#[track_caller]
fn assert_reads_back(ir: &mut Ir, attr: Attr) {
    let text = ir.attr_text(attr);
    let mut parser = Parser::new(ir, &text);
    assert_eq!(parser.attr().map_err(|error| error.to_string()), Ok(attr), "{text}");
    assert!(parser.is_done(), "{text}");
}

proptest! {
    #![proptest_config(crate::seeded(2000))]

    #[test]
    fn types_and_attributes(choices in prop::collection::vec(any::<u64>(), 0..200)) {
        let mut generator = Generator { ir: Ir::new(&[]), choices: choices.iter() };
        let (ty, attr) = (generator.ty(), generator.attr());
        let ty = generator.ir.type_attr(ty);
        assert_reads_back(&mut generator.ir, ty);
        assert_reads_back(&mut generator.ir, attr);
    }

    #[test]
    fn wide_floats(bits: u64, decimal in -1_000_000..1_000_000, power in -12..12) {
        let mut ir = Ir::new(&[]);
        for (ty, bits) in [(Type::F32, bits >> 32), (Type::F64, bits)] {
            for attr in [ir.scalar_attr(ty, bits), ir.float_attr(ty, f64::from(decimal) * 10f64.powi(power))] {
                assert_reads_back(&mut ir, attr);
            }
        }
    }
}

#[test]
fn short_decimals_are_rounded_once() {
    let mut ir = Ir::new(&[]);
    for digits in ["0", "7", "123456", "99999999999999", "900719925474099", "9007199254740993"] {
        for point in 1..=digits.len() {
            for exponent in ["", "e+00", "e+09", "e-01", "e-09", "e-10", "E5", "e+001"] {
                let text = format!("{}.{}{exponent}", &digits[..point], &digits[point..]);
                let read = Parser::new(&mut ir, &text).attr().unwrap();
                assert_eq!(ir.as_float(read), text.parse().ok(), "{text}");
            }
        }
    }
}

#[test]
fn every_narrow_float() {
    let mut ir = Ir::new(&[]);
    for kind in FLOATS.into_iter().filter(|kind| kind.width() <= 16) {
        let ty = ir.float_type(kind);
        for bits in 0..1 << kind.width() {
            let attr = ir.scalar_attr(ty, bits);
            assert_reads_back(&mut ir, attr);
        }
    }
}
