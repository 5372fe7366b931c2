//! Converts types. They are not checked, so that a broken module can still be read.
//!
//! A type is converted when it is first used, its parts before itself. A struct counts as open
//! meanwhile, so a pointer back to it yields just its name. The IR interns types and a binary does
//! not, so identical structs get names of their own, and identical arrays a mark where a copy needs
//! them apart.

use hashbrown::HashSet;
use spirelet_dialect::attrs::as_u32;
use spirelet_dialect::types;
use spirelet_grammar::limits::TYPE_DEPTH;
use spirelet_grammar::{Decoration, Instruction, Opcode, StorageClass, Version};
use spirelet_ir::{
    Attr, AttrData, Ident, ImageType, Length, Member, Result, Signedness, SpirvType, StructBody,
    Type, TypeDecoration,
};
use spirelet_words::{Id, Inst, Module};

use super::{Converted, Importer, error, too_deep};
use crate::classes::FLOATS;

/// The operand and result types of every `OpCopyLogical`.
pub fn copied_types(module: &Module<'_>) -> HashSet<Id> {
    if module.header().version < Version::V1_4 {
        return HashSet::new();
    }
    let copies = module.insts().filter(|inst| inst.opcode() == Opcode::CopyLogical);
    copies.flat_map(|copy| [copy.word(1), module.type_of(copy.word(3))]).collect()
}

impl<'a> Importer<'a> {
    /// The type that `user` refers to as `id`. Void is `none`.
    #[inline(always)]
    pub(super) fn ty(&mut self, id: Id, user: Inst<'a>) -> Result<Type> {
        match self.entry(id) {
            Converted::Type(ty, _) => Ok(ty),
            _ => self.new_type(id, user),
        }
    }

    #[inline(never)]
    fn new_type(&mut self, id: Id, user: Inst<'a>) -> Result<Type> {
        let inst = self
            .module
            .def(id)
            .filter(|inst| inst.grammar().is_some_and(Instruction::declares_type));
        let inst = inst.ok_or_else(|| error(user, format!("expected a type, found %{id}")))?;
        if let Converted::OpenStruct(handle) = self.entry(id) {
            let handle =
                handle.unwrap_or_else(|| self.known.struct_handles.invented(self.ir, b"struct"));
            self.known.entries[id as usize] = Converted::OpenStruct(Some(handle));
            return Ok(self.ir.spirv_type(SpirvType::NamedStruct(handle)));
        }
        let ty = self.nested(inst, |this| this.convert_type(inst))?;
        let mut depth = 1;
        self.module.for_each_operand(inst, |operand| match self.entry(operand.word()) {
            Converted::Type(_, inner) if operand.is_id() => depth = depth.max(inner + 1),
            _ => {}
        });
        if usize::from(depth) >= TYPE_DEPTH {
            return Err(too_deep(inst));
        }
        self.known.entries[id as usize] = Converted::Type(ty, depth);
        Ok(ty)
    }

    fn convert_type(&mut self, inst: Inst<'a>) -> Result<Type> {
        let (id, first, second) = (inst.word(1), inst.word(2), inst.word(3));
        if inst.opcode() == Opcode::TypeStruct {
            return self.struct_type(inst);
        }
        let mut decorations = self.type_decorations(self.module.decorations(id))?;
        let data = match inst.opcode() {
            Opcode::TypeArray => SpirvType::Array {
                element: self.ty(first, inst)?,
                length: self.length(second, inst)?,
                stride: self.take(&mut decorations, Decoration::ArrayStride, 1),
                decorations: decorations.into(),
            },
            Opcode::TypeRuntimeArray => SpirvType::RuntimeArray {
                element: self.ty(first, inst)?,
                stride: self.take(&mut decorations, Decoration::ArrayStride, 1),
                decorations: decorations.into(),
            },
            Opcode::TypePointer => SpirvType::Pointer {
                pointee: self.ty(second, inst)?,
                class: StorageClass(first),
                decorations: decorations.into(),
            },
            Opcode::TypeUntypedPointerKHR => SpirvType::UntypedPointer {
                class: StorageClass(first),
                decorations: decorations.into(),
            },
            opcode => {
                // A module has each of these types once, so one op can give its decorations.
                let is_builtin = !matches!(opcode, Opcode::TypeImage | Opcode::TypeSampledImage);
                if (decorations.is_empty() || is_builtin)
                    && let Some(ty) = self.undecorated_type(inst)?
                {
                    self.known.decorated_types.extend((!decorations.is_empty()).then_some(inst));
                    return Ok(ty);
                }
                SpirvType::Other {
                    opcode,
                    params: self.type_parameters(inst)?,
                    decorations: decorations.into(),
                }
            }
        };
        Ok(if self.known.copied_types.contains(&id) {
            self.distinct(data)
        } else {
            self.ir.spirv_type(data)
        })
    }

    /// The type, with a mark that export drops if it is an array that has a twin.
    fn distinct(&mut self, mut data: SpirvType) -> Type {
        let ty = self.ir.spirv_type(data.clone());
        let (SpirvType::Array { decorations, .. }, false) =
            (&mut data, self.known.distinct_types.insert(ty))
        else {
            return ty;
        };
        let params = [self.ir.int_attr(Type::I32, self.known.twin_count)].into();
        self.known.twin_count += 1;
        let mut all = decorations.to_vec();
        all.push(TypeDecoration { decoration: types::TWIN, params });
        *decorations = all.into();
        self.ir.spirv_type(data)
    }

    /// A type that has a form of its own, unless its operands do not fit that form.
    fn undecorated_type(&mut self, inst: Inst<'a>) -> Result<Option<Type>> {
        Ok(match (inst.opcode(), inst.words_from(2)) {
            (Opcode::TypeVoid, _) => Some(Type::NONE),
            (Opcode::TypeBool, _) => Some(Type::I1),
            (Opcode::TypeInt, &[width @ 2..=64, sign @ 0..=1]) => {
                let signedness = if sign == 1 { Signedness::Signed } else { Signedness::Signless };
                Some(self.ir.int_type(width, signedness))
            }
            (Opcode::TypeFloat, &[width, ..]) => {
                let found = FLOATS
                    .iter()
                    .find(|it| it.0.width() == width && it.1.map(|it| it.0) == inst.get(3));
                found.map(|&(kind, _)| self.ir.float_type(kind))
            }
            (Opcode::TypeVector, &[element, lanes @ 1..=u32::MAX]) => {
                let element = self.ty(element, inst)?;
                types::is_scalar(self.ir, element).then(|| self.ir.vector_type(lanes, element))
            }
            (Opcode::TypeMatrix, &[column, columns]) => {
                let column = self.ty(column, inst)?;
                types::matrix(self.ir, column, columns).ok()
            }
            (
                Opcode::TypeImage,
                &[sampled_type, dim, depth, arrayed, multisampled, sampled, format, ..],
            ) => {
                let (sampled_type, access) = (self.ty(sampled_type, inst)?, inst.get(9));
                let image = ImageType {
                    sampled_type,
                    dim,
                    depth,
                    arrayed,
                    multisampled,
                    sampled,
                    format,
                    access,
                };
                types::image(self.ir, image).ok()
            }
            (Opcode::TypeSampledImage, &[image]) => {
                let image = self.ty(image, inst)?;
                types::sampled_image(self.ir, image).ok()
            }
            (Opcode::TypeFunction, &[result, ref inputs @ ..]) => {
                let results = Some(self.ty(result, inst)?).filter(|&ty| ty != Type::NONE);
                let inputs: Vec<_> =
                    inputs.iter().map(|&it| self.ty(it, inst)).collect::<Result<_>>()?;
                Some(self.ir.function_type(&inputs, results.as_slice()))
            }
            _ => None,
        })
    }

    fn type_parameters(&mut self, inst: Inst<'a>) -> Result<Box<[Attr]>> {
        let operands = self.module.operands(inst);
        let parameter = |operand: &spirelet_words::DecodedOperand<'a>| {
            if !operand.is_id() {
                return Ok(match operand.kind.by_value(operand.word()) {
                    Some(_) => self.ir.spirv_enum_attr(operand.kind, operand.word()),
                    None => self.literal(operand),
                });
            }
            let shape =
                (inst.opcode() == Opcode::TypeTensorARM).then(|| self.shape(operand.word()));
            shape.flatten().map_or_else(|| self.reference(operand.word(), None, inst), Ok)
        };
        operands.iter().map(parameter).collect()
    }

    /// A constant that lists a tensor's extents, if its own type is the one that export gives it.
    fn shape(&mut self, id: Id) -> Option<Attr> {
        let inst = self.module.def(id).filter(|it| it.opcode() == Opcode::ConstantComposite)?;
        let ty = self.ty(inst.word(1), inst).ok()?;
        let is_plain = matches!(
            self.ir.as_spirv_type(ty)?,
            SpirvType::Array { element: Type::I32, length: Length::Literal(_), stride: None, decorations }
                if decorations.is_empty()
        );
        is_plain.then(|| self.reference(id, Some(ty), inst).ok())?
    }

    fn length(&mut self, id: Id, array: Inst<'a>) -> Result<Length> {
        let attr = self.reference(id, None, array)?;
        Ok(match *self.ir.attr_data(attr) {
            AttrData::Int { ty: Type::I32, value } => Length::Literal(value as u32),
            AttrData::Symbol { root, .. } => Length::Symbol(root),
            _ => Length::Typed(attr),
        })
    }

    /// Takes a decoration out of a list, if its value is at least `least`.
    fn take(
        &self,
        decorations: &mut Vec<TypeDecoration>,
        wanted: Decoration,
        least: u32,
    ) -> Option<u32> {
        let at = decorations.iter().position(|it| it.decoration == wanted)?;
        let value = as_u32(self.ir, *decorations[at].params.first()?).filter(|&it| it >= least)?;
        decorations.remove(at);
        Some(value)
    }

    /// A struct has a handle if it has a name, points to itself, or has an identical twin.
    fn struct_type(&mut self, inst: Inst<'a>) -> Result<Type> {
        let id = inst.word(1);
        let handle = self.name(id).map(|name| self.struct_handle(&name.to_bytes()));
        self.known.entries[id as usize] = Converted::OpenStruct(handle);
        let mut members = Vec::new();
        for (member, index) in
            self.with_continued(inst, 2, Opcode::TypeStructContinuedINTEL).zip(0..)
        {
            let mut decorations =
                self.type_decorations(self.module.member_decorations(id, index))?;
            members.push(Member {
                ty: self.ty(member, inst)?,
                name: self
                    .known
                    .member_names
                    .get(&(id, index))
                    .copied()
                    .map(|name| self.ident(name)),
                offset: self.take(&mut decorations, Decoration::Offset, 0),
                decorations: decorations.into(),
            });
        }
        let decorations = self.type_decorations(self.module.decorations(id))?.into();
        let body = StructBody { members: members.into(), decorations };
        let handle = match self.entry(id) {
            Converted::OpenStruct(Some(handle)) => handle,
            _ => {
                let literal = self.ir.spirv_type(SpirvType::Struct(body.clone()));
                if self.known.distinct_types.insert(literal) {
                    return Ok(literal);
                }
                self.known.struct_handles.invented(self.ir, b"struct")
            }
        };
        Ok(self.ir.set_struct_body(handle, body))
    }

    fn struct_handle(&mut self, name: &[u8]) -> Ident {
        let exact =
            self.quirks.knows_no_suffixes.then(|| self.known.struct_handles.claim(self.ir, name));
        exact.flatten().unwrap_or_else(|| self.known.struct_handles.named(self.ir, name))
    }

    /// The words of `inst` from `start` on, then those of the instructions that continue it.
    pub(super) fn with_continued(
        &self,
        inst: Inst<'a>,
        start: usize,
        continued: Opcode,
    ) -> impl Iterator<Item = Id> + use<'a> {
        let rest = self.module.insts_in(inst.end()..self.module.words().len());
        let rest = rest.take_while(move |next| next.opcode() == continued);
        inst.words_from(start).iter().chain(rest.flat_map(|next| next.words_from(1))).copied()
    }
}
