//! Questions about types. Each is safe on any global, and gives `None` for one of the wrong kind.

use spirelet_grammar::{Opcode, StorageClass};

use crate::{Arg, GlobalId, Globals};

impl Globals {
    /// The pointer type with this storage class and pointee.
    pub fn pointer_type(&self, class: StorageClass, pointee: GlobalId) -> GlobalId {
        self.intern(Opcode::TypePointer, GlobalId::NONE, &[Arg::Literal(class.0), pointee.into()])
    }

    /// The vector type of `count` elements, or the element type itself for a count of 1.
    pub fn vector_type(&self, element: GlobalId, count: u32) -> GlobalId {
        match count {
            1 => element,
            _ => self.intern(
                Opcode::TypeVector,
                GlobalId::NONE,
                &[element.into(), Arg::Literal(count)],
            ),
        }
    }

    /// The Boolean type.
    pub fn bool_type(&self) -> GlobalId {
        self.intern(Opcode::TypeBool, GlobalId::NONE, &[])
    }

    /// The unsigned 32-bit integer type.
    pub fn u32_type(&self) -> GlobalId {
        self.intern(Opcode::TypeInt, GlobalId::NONE, &[Arg::Literal(32), Arg::Literal(0)])
    }

    /// What a typed pointer type points to.
    pub fn pointee(&self, ty: GlobalId) -> Option<GlobalId> {
        (self.opcode(ty) == Opcode::TypePointer).then(|| self[ty].arg(1).global())
    }

    /// The storage class of a pointer type, typed or untyped.
    pub fn storage_class(&self, ty: GlobalId) -> Option<StorageClass> {
        matches!(self.opcode(ty), Opcode::TypePointer | Opcode::TypeUntypedPointerKHR)
            .then(|| StorageClass(self[ty].arg(0).literal()))
    }

    /// The width in bits of an integer or float type.
    pub fn width(&self, ty: GlobalId) -> Option<u32> {
        matches!(self.opcode(ty), Opcode::TypeInt | Opcode::TypeFloat)
            .then(|| self[ty].arg(0).literal())
    }

    /// The scalar type of a vector or matrix type, or `ty` itself for any other.
    pub fn scalar_type(&self, mut ty: GlobalId) -> GlobalId {
        for wrapper in [Opcode::TypeMatrix, Opcode::TypeVector] {
            if self.opcode(ty) == wrapper {
                ty = self[ty].arg(0).global();
            }
        }
        ty
    }

    /// How many members, elements or columns a type has, if specialization cannot change that.
    pub fn part_count(&self, ty: GlobalId) -> Option<u32> {
        let declaration = &self[ty];
        match declaration.opcode() {
            Opcode::TypeVector | Opcode::TypeMatrix => Some(declaration.arg(1).literal()),
            Opcode::TypeArray => self.bits(declaration.arg(1))?.try_into().ok(),
            Opcode::TypeStruct => Some(declaration.args.len() as u32),
            _ => None,
        }
    }

    /// The type of a member, element or column. Only a struct looks at the index.
    pub fn part_type(&self, ty: GlobalId, index: u32) -> Option<GlobalId> {
        let declaration = &self[ty];
        match declaration.opcode() {
            Opcode::TypeStruct => declaration.args.get(index as usize).map(|it| it.global()),
            Opcode::TypeVector
            | Opcode::TypeMatrix
            | Opcode::TypeArray
            | Opcode::TypeRuntimeArray
            | Opcode::TypeCooperativeMatrixKHR
            | Opcode::TypeCooperativeMatrixNV
            | Opcode::TypeVectorIdEXT => Some(declaration.arg(0).global()),
            _ => None,
        }
    }

    /// Whether `test` holds for `ty` or for a type that it is made of. Pointers are not followed.
    pub fn contains_type(&self, ty: GlobalId, test: impl Fn(GlobalId) -> bool) -> bool {
        let mut pending = smallvec::SmallVec::<[GlobalId; 8]>::from_slice(&[ty]);
        // Structs can share members so that a plain walk takes exponential time.
        let mut seen = hashbrown::HashSet::new();
        while let Some(ty) = pending.pop() {
            if test(ty) {
                return true;
            } else if self.opcode(ty) != Opcode::TypeStruct {
                pending.extend(self.part_type(ty, 0));
            } else if seen.insert(ty) {
                pending.extend(self[ty].args.iter().map(|member| member.global()));
            }
        }
        false
    }
}
