//! Printing and then parsing gives back any type or attribute.

use proptest::prelude::*;
use spirelet_dialect::attrs::{
    EntryPointAbi, InterfaceVarAbi, Linkage, ResourceLimits, TargetEnv, VceTriple,
};
use spirelet_grammar::{
    Capability, Decoration, Dim, ImageFormat, Instruction, LinkageType, OperandKind, Quantifier,
    StorageClass, Version,
};
use spirelet_ir::{
    Attr, FloatKind, Ident, ImageType, Ir, Length, Member, OpState, ParseOptions, Parser,
    PrintOptions, Signedness, SpirvType, StructBody, Type, TypeDecoration, parse, print,
};

use crate::{new_ir, seeded};

/// Builds from a list of random numbers, which shrinks towards the simplest choices.
struct Maker {
    ir: Ir,
    choices: std::vec::IntoIter<u32>,
    structs: u32,
}

impl Maker {
    fn new(choices: Vec<u32>) -> Self {
        Self { ir: new_ir(), choices: choices.into_iter(), structs: 0 }
    }

    fn word(&mut self) -> u32 {
        self.choices.next().unwrap_or(0)
    }

    fn below(&mut self, limit: u32) -> u32 {
        self.word() % limit
    }

    fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.word() as usize % items.len()]
    }

    fn maybe<T>(&mut self, make: impl FnOnce(&mut Self) -> T) -> Option<T> {
        (self.below(2) == 1).then(|| make(self))
    }

    fn some<T>(&mut self, mut make: impl FnMut(&mut Self) -> T) -> Vec<T> {
        (0..self.below(4)).map(|_| make(self)).collect()
    }

    fn positive(&mut self) -> u32 {
        self.word().max(1)
    }

    fn enumerant(&mut self, kind: OperandKind) -> u32 {
        self.pick(kind.enumerants()).value
    }

    fn name(&mut self) -> Ident {
        let name = self.pick(&[&b"a"[..], b"f32", b"x", b"", b"a b", b"\"<\n", b"\xff", b"A.1"]);
        self.ir.ident(name)
    }

    fn scalar(&mut self) -> Type {
        let signed = self.ir.int_type(16, Signedness::Signed);
        let brain = self.ir.float_type(FloatKind::BF16);
        self.pick(&[Type::F32, Type::I1, Type::I32, Type::I64, signed, brain])
    }

    fn operand(&mut self) -> Attr {
        let (word, name, ty) = (self.word(), self.name(), self.scalar());
        match self.below(7) {
            0 | 1 => self.ir.int_attr(Type::I32, word),
            2 => self.ir.scalar_attr(ty, u64::from(word % 2)),
            3 => self.ir.symbol_attr(name),
            4 => self.ir.type_attr(ty),
            5 => self.ir.spirv_enum_attr(OperandKind::AccessQualifier, word % 4),
            _ => {
                let items = self.some(Self::operand);
                self.ir.array_attr(items)
            }
        }
    }

    fn decorations(&mut self) -> Box<[TypeDecoration]> {
        let mut all = self.some(|it| TypeDecoration {
            decoration: Decoration(it.enumerant(Decoration::KIND)),
            params: it.some(Self::operand).into(),
        });
        all.retain(|it| it.decoration != Decoration::Offset);
        all.sort_by_key(|it| it.decoration);
        all.into()
    }

    fn length(&mut self) -> Length {
        let length = self.positive();
        match self.below(3) {
            0 => Length::Literal(length),
            1 => Length::Typed(self.ir.int_attr(Type::I64, length)),
            _ => Length::Symbol(self.name()),
        }
    }

    fn image(&mut self) -> SpirvType {
        SpirvType::Image(ImageType {
            sampled_type: self.maybe(Self::scalar).unwrap_or(Type::NONE),
            dim: self.pick(&[Dim::Dim1D, Dim::Dim2D, Dim::Cube, Dim::Buffer]).0,
            depth: self.below(4),
            arrayed: self.below(2),
            multisampled: self.below(2),
            sampled: self.below(3),
            format: self.enumerant(ImageFormat::KIND),
            access: self.maybe(|it| it.below(3)),
        })
    }

    fn body(&mut self, own: Option<Type>) -> StructBody {
        let members = self.some(|it| Member {
            ty: match own.filter(|_| it.below(3) == 1) {
                Some(own) => it.ir.pointer_type(own, StorageClass::Generic),
                None => it.ty(),
            },
            name: it.maybe(Self::name),
            offset: it.maybe(Self::word),
            decorations: it.decorations(),
        });
        StructBody { members: members.into(), decorations: self.decorations() }
    }

    fn named_struct(&mut self) -> Type {
        self.structs += 1;
        let name = self.ir.ident(format!("S {}", self.structs));
        let own = self.ir.spirv_type(SpirvType::NamedStruct(name));
        let body = self.body(Some(own));
        self.ir.set_struct_body(name, body)
    }

    fn other(&mut self) -> SpirvType {
        let declares = |it: &Instruction| it.name().starts_with("OpType") && it.has_result();
        let instruction = self.pick(&Instruction::all().filter(declares).collect::<Vec<_>>());
        let mut params = Vec::new();
        for operand in instruction.operands() {
            if operand.quantifier != Quantifier::One && self.below(2) == 0 {
                break;
            }
            params.push(self.operand());
        }
        let (opcode, decorations) = (instruction.opcode(), self.decorations());
        SpirvType::Other { opcode, params: params.into(), decorations }
    }

    fn ty(&mut self) -> Type {
        let class = StorageClass(self.enumerant(StorageClass::KIND));
        let data = match self.below(11) {
            0 => return self.scalar(),
            1 => return self.named_struct(),
            2 => SpirvType::Array {
                element: self.ty(),
                length: self.length(),
                stride: self.maybe(Self::positive),
                decorations: self.decorations(),
            },
            3 => SpirvType::RuntimeArray {
                element: self.ty(),
                stride: self.maybe(Self::positive),
                decorations: self.decorations(),
            },
            4 => {
                let (rows, columns) = (2 + self.below(3), 2 + self.below(3));
                SpirvType::Matrix { column: self.ir.vector_type(rows, Type::F32), columns }
            }
            5 => SpirvType::Pointer { pointee: self.ty(), class, decorations: self.decorations() },
            6 => SpirvType::UntypedPointer { class, decorations: self.decorations() },
            7 => self.image(),
            8 => {
                let image = self.image();
                SpirvType::SampledImage(self.ir.spirv_type(image))
            }
            9 => SpirvType::Struct(self.body(None)),
            _ => self.other(),
        };
        self.ir.spirv_type(data)
    }

    fn target_env(&mut self) -> TargetEnv {
        let vce = VceTriple {
            version: Version::new(1, self.below(7) as u8),
            capabilities: self.some(|it| Capability(it.enumerant(Capability::KIND))),
            extensions: self.some(Self::name),
        };
        let limits = ResourceLimits {
            max_compute_workgroup_size: [self.pick(&[128, 1]), 128, 64],
            subgroup_size: self.pick(&[32, 64]),
            min_subgroup_size: self.maybe(Self::word),
            ..ResourceLimits::default()
        };
        let client_api = self.maybe(|it| it.pick(&["Metal", "Vulkan"]));
        let vendor = self.maybe(|it| it.pick(&["AMD", "ARM"]));
        let device_type = vendor.and(self.maybe(|it| it.pick(&["CPU", "Other"])));
        let device_id = device_type.and(self.maybe(Self::word));
        TargetEnv { vce, client_api, vendor, device_type, device_id, limits }
    }

    /// The attribute that the text of `attr` stands for.
    fn reread(&mut self, attr: Attr) -> Attr {
        let text = self.ir.attr_text(attr);
        Parser::new(&mut self.ir, &text).attr().unwrap_or_else(|error| panic!("{text}: {error}"))
    }
}

/// Takes a value through its attribute and that attribute's text.
macro_rules! assert_survives {
    ($maker:ident, $kind:ident, $value:expr) => {
        let value = $value;
        let attr = value.to_attr(&mut $maker.ir);
        assert_eq!($maker.reread(attr), attr);
        assert_eq!($kind::from_attr(&$maker.ir, attr), Some(value));
    };
}

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn types(choices in prop::collection::vec(any::<u32>(), 0..200)) {
        let mut it = Maker::new(choices);
        let ty = it.ty();
        let attr = it.ir.type_attr(ty);
        prop_assert_eq!(it.reread(attr), attr);
        let op = it.ir.create(&OpState::new(spirelet_dialect::op::Undef).result(ty));
        for options in [PrintOptions::default(), PrintOptions::readable()] {
            // A new IR knows no struct's body, so the text must hold them all.
            let (text, mut ir) = (print(&it.ir, op, options), new_ir());
            let options = ParseOptions { no_implicit_module: true, ..ParseOptions::default() };
            let op = parse(&mut ir, &text, &options).unwrap_or_else(|error| panic!("{text}{error}"));
            prop_assert_eq!(ir.types_text(ir.result_types(op)), it.ir.type_text(ty));
        }
    }

    #[test]
    fn attributes(choices in prop::collection::vec(any::<u32>(), 60)) {
        let mut it = Maker::new(choices);
        assert_survives!(it, TargetEnv, it.target_env());
        assert_survives!(it, Linkage, Linkage { name: it.name(), kind: LinkageType(it.below(3)) });
        assert_survives!(it, EntryPointAbi, EntryPointAbi {
            workgroup_size: it.maybe(|it| it.some(Maker::word)),
            subgroup_size: it.maybe(Maker::word),
            target_width: it.maybe(Maker::word),
        });
        assert_survives!(it, InterfaceVarAbi, InterfaceVarAbi {
            set: it.word(),
            binding: it.word(),
            storage_class: it.maybe(|it| StorageClass(it.enumerant(StorageClass::KIND))),
        });
        let kinds = OperandKind::all().filter(|kind| !kind.enumerants().is_empty());
        let (kind, word) = (it.pick(&kinds.collect::<Vec<_>>()), it.word());
        let attr = it.ir.spirv_enum_attr(kind, word);
        prop_assert_eq!(it.reread(attr), attr);
    }
}
