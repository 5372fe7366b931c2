//! The aliases around the top op: `#map`, `#loc` and, in readable text, one for each struct.
//!
//! A type or a map is first printed where it is used. If it turns out to want an alias, its text is
//! cut out again and added to a header, so every definition follows those of its parts. The header
//! is put in front of the text at the end. Locations are numbered before printing, as in MLIR.

use hashbrown::{HashMap, HashSet};

use super::{Printer, TextBuffer};
use crate::{Attr, AttrData, Ir, Location, Locations, Op, PrintOptions, SpirvType, Type, deeper};

#[derive(Default)]
pub(super) struct Aliases {
    /// The definitions of maps and types so far.
    header: String,
    maps: HashMap<Attr, usize>,
    /// The definitions of sets, which follow the others.
    set_header: String,
    sets: HashMap<Attr, usize>,
    types: HashMap<Type, String>,
    /// How often each name has been wanted for a type alias.
    type_names: HashMap<String, usize>,
    locations: Vec<LocationAlias>,
    location_numbers: HashMap<Attr, usize>,
    /// The structs whose bodies are being printed, and the outermost one that was referred to.
    open_structs: Vec<Type>,
    outermost_reference: Option<usize>,
    /// The structs on a cycle through an open one, whose bodies have been printed.
    spelled: HashSet<Type>,
}

struct LocationAlias {
    location: Attr,
    depth: usize,
    /// Whether an argument has it. Only an op's location can be defined after its use.
    comes_first: bool,
}

impl Aliases {
    /// Gives every location an alias, the plainest first.
    pub fn number_locations(&mut self, ir: &Ir, root: Op, options: PrintOptions) {
        if options.locations != Locations::All || options.local_scope {
            return;
        }
        for op in ir.walk(root) {
            if let Some(block) = ir.parent_block(op).filter(|_| ir.prev_op(op).is_none()) {
                for location in
                    ir.arguments(block).iter().filter_map(|&it| ir.argument_location(it))
                {
                    self.add_location(ir, location, true);
                }
            }
            self.add_location(ir, ir.location(op).unwrap_or(Attr::UNKNOWN_LOCATION), false);
        }
        self.locations.sort_by_key(|alias| alias.depth);
        let numbered = self.locations.iter().enumerate();
        self.location_numbers = numbered.map(|(number, alias)| (alias.location, number)).collect();
    }

    /// Returns the location's depth.
    fn add_location(&mut self, ir: &Ir, location: Attr, comes_first: bool) -> usize {
        let index = *self.location_numbers.entry(location).or_insert(self.locations.len());
        if index == self.locations.len() {
            self.locations.push(LocationAlias { location, depth: 0, comes_first });
        } else if self.locations[index].comes_first || !comes_first {
            return self.locations[index].depth;
        }
        let parts = match ir.attr_data(location) {
            AttrData::Location(Location::Name { child, .. }) => Vec::from_iter(*child),
            AttrData::Location(Location::CallSite { callee, caller }) => vec![*callee, *caller],
            AttrData::Location(Location::Fused { parts, .. }) => parts.to_vec(),
            _ => Vec::new(),
        };
        let deepest = parts.into_iter().map(|part| self.add_location(ir, part, comes_first)).max();
        let depth = deepest.unwrap_or(0) + 1;
        self.locations[index] = LocationAlias { location, depth, comes_first };
        depth
    }

    pub fn is_inside_struct(&self) -> bool {
        !self.open_structs.is_empty()
    }

    /// A new alias made of the letters and digits in `wanted`.
    fn type_name(&mut self, wanted: &str) -> String {
        let parts =
            wanted.split(|c: char| !c.is_ascii_alphanumeric()).filter(|part| !part.is_empty());
        let mut name = parts.collect::<Vec<_>>().join("_");
        if !name.starts_with(|first: char| first.is_ascii_alphabetic()) {
            name.insert_str(0, "struct");
        }
        let uses = self.type_names.entry_ref(&name).or_default();
        *uses += 1;
        // No name ends in `__N` by itself, since runs of other characters shrink to one `_`.
        if *uses == 1 { format!("!{name}") } else { format!("!{name}__{}", *uses - 1) }
    }
}

impl Printer<'_> {
    /// Prints `#map`, `#map1`, …: the first has no number.
    fn numbered_alias(&mut self, stem: &str, number: usize) -> &mut Self {
        if number == 0 { self.text(stem) } else { self.text(stem).int(number) }
    }

    /// Runs `print`, and returns its text in place of printing it.
    fn capture(&mut self, print: impl FnOnce(&mut Self) -> &mut Self) -> String {
        let start = self.out.len();
        print(self).out.take_from(start)
    }

    /// Prints the alias of an affine map or set, which `body` spells out.
    pub(super) fn affine_alias(
        &mut self,
        attr: Attr,
        body: impl FnOnce(&mut Self) -> &mut Self,
    ) -> &mut Self {
        if self.options.local_scope {
            return body(self);
        }
        let is_set = matches!(self.ir.attr_data(attr), AttrData::AffineSet(_));
        let (stem, known) = if is_set {
            ("#set", &mut self.aliases.sets)
        } else {
            ("#map", &mut self.aliases.maps)
        };
        let count = known.len();
        let number = *known.entry(attr).or_insert(count);
        if number == count {
            let line =
                self.capture(|p| body(p.numbered_alias(stem, number).text(" = ")).text("\n"));
            let Aliases { header, set_header, .. } = &mut self.aliases;
            if is_set { set_header } else { header }.push_str(&line);
        }
        self.numbered_alias(stem, number)
    }

    /// Prints a location's alias, or else the location.
    pub(super) fn location_or_alias(&mut self, location: Attr) -> &mut Self {
        match self.aliases.location_numbers.get(&location) {
            Some(&number) => self.numbered_alias("#loc", number),
            None => deeper(|| self.location(location)),
        }
    }

    /// Prints a type that lists others or has a note. That may be by its alias, or by just the name
    /// of a struct whose body is known already.
    ///
    /// Lists that share their parts can be exponentially long when they are spelled out. So a long
    /// one gets an alias in any kind of text, and a message is cut short.
    ///
    /// A struct that refers to one around it cannot have an alias yet, since the alias would
    /// come first in the text. Its body is printed in place, once.
    pub(super) fn aliased_type(&mut self, ty: Type, body: impl FnOnce(&mut Self)) {
        if let Some(alias) = self.aliases.types.get(&ty) {
            return self.out.push_str(alias);
        }
        let is_in_file = self.current_op.is_some();
        if !is_in_file && self.out.len() > LONG_TYPE {
            return self.out.push_str("...");
        }
        let name = match self.ir.as_spirv_type(ty) {
            Some(&SpirvType::NamedStruct(name)) => Some(name),
            _ => None,
        };
        let Aliases { open_structs, spelled, .. } = &self.aliases;
        let open = open_structs.iter().position(|&it| it == ty);
        let known = open.or(spelled.contains(&ty).then_some(0));
        if let (Some(name), Some(level)) = (name, known) {
            self.note_reference(Some(level));
            self.text("!spirv.struct<").keyword_or_string(name).text(">");
            return;
        }
        let (level, start) = (open_structs.len(), self.out.len());
        let earlier = self.aliases.outermost_reference.take();
        self.aliases.open_structs.push(ty);
        body(self);
        self.aliases.open_structs.pop();
        let escaping = self.aliases.outermost_reference.filter(|&outermost| outermost < level);
        self.aliases.outermost_reference = earlier;
        self.note_reference(escaping);
        if level == 0 {
            self.aliases.spelled.clear();
        }
        let (length, is_struct) = (self.out.len() - start, self.ir.struct_body(ty).is_some());
        // With an alias, one edit changes a type both in its note and where it is used.
        let wants_alias = (is_struct || self.has_note(ty)) && self.has_type_aliases()
            || is_in_file && length > LONG_TYPE;
        if escaping.is_some() && (self.options.readable || length > LONG_CYCLE) {
            self.aliases.spelled.insert(ty);
        } else if escaping.is_none() && wants_alias {
            let body = self.out.take_from(start);
            let wanted = match name {
                Some(name) => self.ir.text(name),
                None if self.has_note(ty) && !is_struct => first_words(&body).into(),
                None => "".into(),
            };
            let alias = self.aliases.type_name(&wanted);
            self.aliases.header.extend([&alias, " = ", &body, "\n"]);
            self.out.push_str(&alias);
            self.aliases.types.insert(ty, alias);
        }
    }

    /// Whether every struct gets an alias.
    pub fn has_type_aliases(&self) -> bool {
        self.options.readable && !self.options.local_scope
    }

    fn note_reference(&mut self, level: Option<usize>) {
        let outermost = &mut self.aliases.outermost_reference;
        *outermost = outermost.iter().copied().chain(level).min();
    }

    /// The whole text, with the aliases defined before and after it.
    pub(super) fn finish(mut self) -> String {
        let mut header = TextBuffer::default();
        for (number, alias) in std::mem::take(&mut self.aliases.locations).iter().enumerate() {
            let line = self.capture(|p| {
                p.numbered_alias("#loc", number)
                    .text(" = loc(")
                    .location(alias.location)
                    .text(")\n")
            });
            if alias.comes_first { &mut header } else { &mut self.out }.push_str(&line);
        }
        header.push_str(&self.aliases.header);
        header.push_str(&self.aliases.set_header);
        self.out.splice(..0, header.iter().copied());
        self.out.into_string()
    }
}

/// `array<4 x f32` of `!spirv.array<4 x f32, stride=4>`.
fn first_words(text: &str) -> &str {
    text.trim_start_matches("!spirv.").split([',', '>']).next().unwrap_or_default()
}

/// Past this many bytes, a type is not spelled out where it is used.
const LONG_TYPE: usize = 16 << 10;

/// MLIR repeats a struct's body on each path through a cycle, which can take factorial space.
/// Past this many bytes, a body is printed once.
const LONG_CYCLE: usize = 4096;
