//! Declares types, each once.
//!
//! Two types are one if their words and decorations are equal, which merges `i32` with `ui32` and
//! everything built on them. Only a named struct is always a type of its own.

use hashbrown::HashSet;
use smallvec::smallvec;
use spirelet_dialect::types::TWIN;
use spirelet_grammar::limits::INSTRUCTION_WORDS;
use spirelet_grammar::{
    Capability, Decoration, Instruction, ModuleSection, Opcode, Quantifier, StorageClass,
};
use spirelet_ir::{
    Attr, ImageType, Length, Result, Signedness, SpirvType, StructBody, Type, TypeData,
    TypeDecoration,
};
use spirelet_words::Id;

use super::{Exporter, Words};
use crate::classes::FLOATS;

/// What it takes to declare structs that point to themselves.
#[derive(Default)]
pub struct Recursion {
    /// The named structs whose members are being declared.
    open: Vec<Type>,
    /// The pointers that have only an `OpTypeForwardPointer` so far.
    forward: Vec<Type>,
}

/// A type's instruction, and the instructions about it. None has the type's id yet.
struct TypeDraft {
    opcode: Opcode,
    operands: Words,
    notes: Vec<(ModuleSection, Opcode, Words)>,
    /// What keeps it apart from an identical type.
    twin: Option<Attr>,
    /// Whether an `OpTypeForwardPointer` comes first, though nothing uses the pointer that early.
    is_announced: bool,
}

impl TypeDraft {
    fn new(opcode: Opcode, operands: &[u32]) -> Self {
        Self {
            opcode,
            operands: operands.into(),
            notes: Vec::new(),
            twin: None,
            is_announced: false,
        }
    }

    fn key(&self) -> Words {
        let mut key: Words = smallvec![self.opcode.0.into(), self.operands.len() as u32];
        key.extend_from_slice(&self.operands);
        for (_, opcode, words) in &self.notes {
            key.extend([opcode.0.into(), words.len() as u32]);
            key.extend_from_slice(words);
        }
        key.extend(self.twin.map(|twin| twin.index() as u32));
        key
    }
}

impl Exporter<'_> {
    #[inline]
    pub(super) fn type_id(&mut self, ty: Type) -> Result<Id> {
        match self.known.type_ids[ty.index()] {
            0 => self.nested(|this| this.declare_type(ty)),
            id => Ok(id),
        }
    }

    fn declare_type(&mut self, ty: Type) -> Result<Id> {
        match self.ir.as_spirv_type(ty) {
            Some(&SpirvType::NamedStruct(name)) => {
                return self.named_struct(ty, self.ir.bytes(name));
            }
            Some(&SpirvType::Pointer { pointee, class, .. }) if self.holds_open_struct(pointee) => {
                let id = self.out.fresh_id();
                self.emit(ModuleSection::Globals, Opcode::TypeForwardPointer, &[id, class.0])?;
                self.recursion.forward.push(ty);
                self.known.type_ids[ty.index()] = id;
                return Ok(id);
            }
            _ => {}
        }
        let is_announced = self.may_point_to_narrow_members(ty);
        let declaration = TypeDraft { is_announced, ..self.declaration(ty)? };
        // A type on a cycle may have been declared on the way round.
        if self.known.type_ids[ty.index()] == 0 {
            self.known.type_ids[ty.index()] = self.shared_type(declaration)?;
        }
        Ok(self.known.type_ids[ty.index()])
    }

    /// Whether `ty` is the address of a struct that may hold 8- or 16-bit data. Unless it is a
    /// forward pointer, Khronos's validator takes that data to lie wherever the address is stored.
    fn may_point_to_narrow_members(&self, ty: Type) -> bool {
        let Some(&SpirvType::Pointer { pointee, class, .. }) = self.ir.as_spirv_type(ty) else {
            return false;
        };
        class == StorageClass::PhysicalStorageBuffer
            && self.ir.struct_body(pointee).is_some()
            && (self.declares(Capability::StorageBuffer8BitAccess)
                || self.declares(Capability::StorageBuffer16BitAccess))
            && !self.quirks.mends_nothing
    }

    /// The type that has these words and no decoration.
    pub(super) fn plain_type(&mut self, opcode: Opcode, operands: &[u32]) -> Result<Id> {
        self.shared_type(TypeDraft::new(opcode, operands))
    }

    fn shared_type(&mut self, declaration: TypeDraft) -> Result<Id> {
        let (id, is_new) = self.declaration_id(&declaration.key());
        if is_new { self.write_type(id, declaration).map(|()| id) } else { Ok(id) }
    }

    fn write_type(&mut self, id: Id, declaration: TypeDraft) -> Result<()> {
        let TypeDraft { opcode, mut operands, notes, is_announced, .. } = declaration;
        if is_announced {
            self.emit(ModuleSection::Globals, Opcode::TypeForwardPointer, &[id, operands[0]])?;
        }
        operands.insert(0, id);
        let is_long = opcode == Opcode::TypeStruct && operands.len() >= INSTRUCTION_WORDS;
        if is_long && self.declares(Capability::LongCompositesINTEL) {
            self.emit_continued(opcode, Opcode::TypeStructContinuedINTEL, &operands)?;
        } else {
            self.emit(ModuleSection::Globals, opcode, &operands)?;
        }
        notes.into_iter().try_for_each(|(part, opcode, mut words)| {
            words.insert(0, id);
            self.emit(part, opcode, &words)
        })
    }

    fn named_struct(&mut self, ty: Type, handle: &[u8]) -> Result<Id> {
        if self.recursion.open.contains(&ty) {
            let handle = handle.escape_ascii();
            return Err(self.error(format!("uses the struct `{handle}`, which contains itself")));
        }
        self.recursion.open.push(ty);
        let (declaration, id) = (self.declaration(ty)?, self.out.fresh_id());
        self.recursion.open.pop();
        self.known.type_ids[ty.index()] = id;
        self.name_handle(id, handle)?;
        self.write_type(id, declaration)?;
        while self.recursion.open.is_empty()
            && let Some(pointer) = self.recursion.forward.pop()
        {
            let (declaration, id) =
                (self.declaration(pointer)?, self.known.type_ids[pointer.index()]);
            self.declared.by_words.entry(declaration.key()[..].into()).or_insert(id);
            self.write_type(id, declaration)?;
        }
        Ok(id)
    }

    /// Whether declaring `ty` would need a struct that is still waiting for its members. Only a
    /// pointer to a struct can be declared ahead, so any other needs what it points to.
    fn holds_open_struct(&self, ty: Type) -> bool {
        if self.recursion.open.is_empty() {
            return false;
        }
        let (mut pending, mut seen) = (vec![ty], HashSet::new());
        while let Some(ty) = pending.pop() {
            if self.recursion.open.contains(&ty) {
                return true;
            }
            if self.known.type_ids[ty.index()] != 0 || !seen.insert(ty) {
                continue;
            }
            match (self.ir.as_spirv_type(ty), self.ir.struct_body(ty)) {
                (_, Some(body)) => pending.extend(body.members.iter().map(|member| member.ty)),
                (
                    Some(
                        SpirvType::Array { element, .. } | SpirvType::RuntimeArray { element, .. },
                    ),
                    _,
                ) => pending.push(*element),
                (Some(&SpirvType::Pointer { pointee, .. }), _)
                    if self.ir.struct_body(pointee).is_none() =>
                {
                    pending.push(pointee)
                }
                _ => {}
            }
        }
        false
    }

    fn declaration(&mut self, ty: Type) -> Result<TypeDraft> {
        let ir = self.ir;
        let declaration = match *ir.type_data(ty) {
            TypeData::None => Some(TypeDraft::new(Opcode::TypeVoid, &[])),
            TypeData::Int { width: 1, .. } => Some(TypeDraft::new(Opcode::TypeBool, &[])),
            TypeData::Int { width, signedness } => {
                let is_signed = signedness == Signedness::Signed;
                Some(TypeDraft::new(Opcode::TypeInt, &[width, is_signed.into()]))
            }
            TypeData::Float(kind) => FLOATS.iter().find(|it| it.0 == kind).map(|(_, encoding)| {
                let mut declaration = TypeDraft::new(Opcode::TypeFloat, &[kind.width()]);
                declaration.operands.extend(encoding.map(|it| it.0));
                declaration
            }),
            TypeData::Vector { .. } => match ir.as_vector_type(ty) {
                Some((lanes, element)) => {
                    Some(TypeDraft::new(Opcode::TypeVector, &[self.type_id(element)?, lanes]))
                }
                None => None,
            },
            TypeData::Function { ref inputs, ref results } if results.len() <= 1 => {
                let result = results.first().unwrap_or(&Type::NONE);
                let operands = self.type_ids_of([result].into_iter().chain(inputs).copied())?;
                Some(TypeDraft::new(Opcode::TypeFunction, &operands))
            }
            TypeData::Spirv(ref data) => Some(self.spirv_declaration(ty, data)?),
            _ => None,
        };
        declaration.ok_or_else(|| {
            self.error(format!("uses the type {}, which SPIR-V does not have", ir.type_text(ty)))
        })
    }

    pub(super) fn type_ids_of(&mut self, types: impl Iterator<Item = Type>) -> Result<Words> {
        types.map(|ty| self.type_id(ty)).collect()
    }

    fn spirv_declaration(&mut self, ty: Type, data: &SpirvType) -> Result<TypeDraft> {
        let (opcode, operands, stride, decorations): (_, Words, _, &[TypeDecoration]) = match data {
            SpirvType::Array { element, length, stride, decorations } => {
                let operands = smallvec![self.type_id(*element)?, self.length(*length)?];
                (Opcode::TypeArray, operands, *stride, decorations)
            }
            SpirvType::RuntimeArray { element, stride, decorations } => {
                (Opcode::TypeRuntimeArray, smallvec![self.type_id(*element)?], *stride, decorations)
            }
            SpirvType::Matrix { column, columns } => {
                (Opcode::TypeMatrix, smallvec![self.type_id(*column)?, *columns], None, &[])
            }
            SpirvType::Pointer { pointee, class, decorations } => (
                Opcode::TypePointer,
                smallvec![class.0, self.type_id(*pointee)?],
                None,
                decorations,
            ),
            SpirvType::UntypedPointer { class, decorations } => {
                (Opcode::TypeUntypedPointerKHR, smallvec![class.0], None, decorations)
            }
            SpirvType::Image(image) => (Opcode::TypeImage, self.image(image)?, None, &[]),
            SpirvType::SampledImage(image) => {
                (Opcode::TypeSampledImage, smallvec![self.type_id(*image)?], None, &[])
            }
            SpirvType::Other { opcode, params, decorations } => {
                (*opcode, self.other_operands(*opcode, params)?, None, decorations)
            }
            SpirvType::Struct(_) | SpirvType::NamedStruct(_) => {
                let body = self.ir.struct_body(ty);
                let body = body.ok_or_else(|| self.error("uses a struct that has no body"))?;
                return self.struct_declaration(body);
            }
        };
        let mut declaration = TypeDraft::new(opcode, &operands);
        let stride = stride.map(|stride| smallvec![Decoration::ArrayStride.0, stride]);
        declaration
            .notes
            .extend(stride.map(|words| (ModuleSection::Annotations, Opcode::Decorate, words)));
        self.note_decorations(&mut declaration, None, decorations)?;
        Ok(declaration)
    }

    fn length(&mut self, length: Length) -> Result<Id> {
        match length {
            Length::Literal(length) => self.word_constant(length, false),
            Length::Typed(attr) => self.reference(attr, None),
            Length::Symbol(name) => self.defined_symbol(name),
        }
    }

    fn image(&mut self, image: &ImageType) -> Result<Words> {
        let &ImageType { sampled_type, dim, depth, arrayed, multisampled, sampled, format, access } =
            image;
        let fixed =
            [self.type_id(sampled_type)?, dim, depth, arrayed, multisampled, sampled, format];
        Ok(fixed.into_iter().chain(access).collect())
    }

    fn other_operands(&mut self, opcode: Opcode, params: &[Attr]) -> Result<Words> {
        let grammar = Instruction::core(opcode).map_or(&[][..], Instruction::operands);
        let repeated = grammar.last().filter(|last| last.quantifier == Quantifier::Variadic);
        let mut words = Words::new();
        for (index, &param) in params.iter().enumerate() {
            let operand = grammar.get(index).or(repeated);
            let operand = operand.ok_or_else(|| self.unexpected(param, "the end of the type"))?;
            match self.ir.as_array(param) {
                Some(extents) => words.push(self.shape_constant(extents)?),
                None => self.attribute(operand.kind, param, None, &mut words)?,
            }
        }
        Ok(words)
    }

    fn struct_declaration(&mut self, body: &StructBody) -> Result<TypeDraft> {
        let members = self.type_ids_of(body.members.iter().map(|member| member.ty))?;
        let mut declaration = TypeDraft::new(Opcode::TypeStruct, &members);
        self.note_decorations(&mut declaration, None, &body.decorations)?;
        for (member, index) in body.members.iter().zip(0u32..) {
            if let Some(name) = member.name.filter(|&it| !self.ir.bytes(it).is_empty()) {
                let mut words = smallvec![index];
                self.string(self.ir.bytes(name), &mut words)?;
                declaration.notes.push((ModuleSection::Names, Opcode::MemberName, words));
            }
            if let Some(offset) = member.offset {
                let words = smallvec![index, Decoration::Offset.0, offset];
                declaration.notes.push((ModuleSection::Annotations, Opcode::MemberDecorate, words));
            }
            self.note_decorations(&mut declaration, Some(index), &member.decorations)?;
        }
        Ok(declaration)
    }

    fn note_decorations(
        &mut self,
        declaration: &mut TypeDraft,
        member: Option<u32>,
        decorations: &[TypeDecoration],
    ) -> Result<()> {
        for TypeDecoration { decoration, params } in decorations {
            if *decoration == TWIN {
                declaration.twin = params.first().copied();
                continue;
            }
            let (opcode, words) = self.decoration(member, *decoration, params)?;
            declaration.notes.push((ModuleSection::Annotations, opcode, words));
        }
        Ok(())
    }
}
