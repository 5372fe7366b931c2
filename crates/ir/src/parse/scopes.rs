//! Operands, and the scopes in which value names are looked up.
//!
//! One table holds every name in scope. A region marks where the list of definitions stands when it
//! opens, and clears the later ones when it closes, so a lookup never walks outwards.
//!
//! A name that is used before its definition gets a placeholder, and all placeholders are replaced
//! in one sweep at the end of the text. A name whose definition had an error is *lost*: its uses
//! get placeholders too, and are not reported again.

use hashbrown::{HashMap, HashSet};
use smallvec::SmallVec;

use super::Parser;
use super::cursor::{Name, split_name};
use super::recover::follow_on;
use crate::{Error, Place, Result, Type, Value};

/// An operand as written, `%name` or `%name#1`, before its type is known.
#[derive(Clone, Copy, Debug)]
pub struct Use<'a> {
    pub(super) name: &'a str,
    pub(super) result: u32,
    /// Where it stands.
    pub place: Place,
}

/// A short list of operands.
pub type Uses<'a> = SmallVec<[Use<'a>; 4]>;

impl Use<'_> {
    pub(super) fn names_same_value(&self, other: &Self) -> bool {
        (self.name, self.result) == (other.name, other.result)
    }
}

/// The consecutive values that one name stands for.
#[derive(Clone, Copy)]
struct Group {
    first: Value,
    count: u32,
    /// Where the name is defined.
    offset: u32,
}

struct ForwardUse {
    result: u32,
    placeholder: Value,
    place: Place,
}

#[derive(Default)]
pub(super) struct ValueScopes<'a> {
    /// What each name stands for. Most are small numbers, which need no hashing.
    numbered: Vec<Option<Group>>,
    named: Vec<(&'a str, Option<Group>)>,
    /// Where each name is in `named`. It stays there after its scope, since it will come again.
    positions: HashMap<&'a [u8], u32>,
    /// The numbers and the positions of the other names in scope, in order of definition.
    numbers: Vec<u32>,
    names: Vec<u32>,
    awaited: HashMap<&'a str, SmallVec<[ForwardUse; 1]>>,
    resolved: Vec<(Value, Value)>,
    /// The names in scope whose definition could not be read, as a set and in order.
    lost: HashSet<&'a str>,
    losses: Vec<&'a str>,
    /// Each value with a wrong type that it has been used as, and where. That is reported once.
    misused: HashMap<(Value, Type), Place>,
}

/// The [`Name::number`] of a name that has been read.
#[inline]
fn small_number(name: &str) -> Option<u32> {
    let mut rest = name.as_bytes();
    rest.first().is_some_and(u8::is_ascii_digit).then(|| split_name(&mut rest).number)?
}

impl<'a> ValueScopes<'a> {
    #[inline]
    fn get(&self, name: &str) -> Option<Group> {
        self.group(small_number(name), name.as_bytes())
    }

    /// The first value that a name stands for.
    #[inline(always)]
    pub fn find(&self, name: Name<'_>) -> Option<Value> {
        self.group(name.number, name.text).map(|group| group.first)
    }

    #[inline(always)]
    fn group(&self, number: Option<u32>, text: &[u8]) -> Option<Group> {
        match number {
            Some(number) => *self.numbered.get(number as usize)?,
            None => self.named[*self.positions.get(text)? as usize].1,
        }
    }

    /// Defines a small number that is free, where nothing is awaited. Says whether it did.
    #[inline(always)]
    pub fn define_fresh(&mut self, name: Name<'_>, first: Value, offset: usize) -> bool {
        let Some(number) = name.number.filter(|_| self.awaited.is_empty()) else { return false };
        let Some(free @ None) = self.numbered.get_mut(number as usize) else { return false };
        *free = Some(Group { first, count: 1, offset: offset as u32 });
        self.numbers.push(number);
        true
    }

    /// Returns what the name stood for before.
    #[inline]
    fn insert(&mut self, name: &'a str, group: Group) -> Option<Group> {
        let Some(number) = small_number(name) else {
            let position = *self.positions.entry(name.as_bytes()).or_insert_with(|| {
                self.named.push((name, None));
                self.named.len() as u32 - 1
            });
            self.names.push(position);
            return self.named[position as usize].1.replace(group);
        };
        self.numbers.push(number);
        if self.numbered.len() <= number as usize {
            self.numbered.resize((number as usize + 1).next_power_of_two(), None);
        }
        self.numbered[number as usize].replace(group)
    }

    /// Lets a name stand for nothing, and loses it for the rest of the text.
    fn withdraw(&mut self, name: &'a str) {
        self.lost.insert(name);
        match small_number(name) {
            Some(number) => self.numbered[number as usize] = None,
            None => {
                _ = self.positions.get(name.as_bytes()).map(|&at| self.named[at as usize].1 = None)
            }
        }
    }

    /// Notes that the definition of `name` could not be read, so that its uses are no errors.
    pub fn lose(&mut self, name: &'a str) {
        self.awaited.remove(name);
        self.losses.extend(self.lost.insert(name).then_some(name));
    }

    /// The same for a name that has been defined, but by an op that was misread.
    pub fn distrust(&mut self, name: &'a str) {
        if self.get(name).is_some() {
            self.withdraw(name);
        }
    }

    pub fn mark(&self) -> [usize; 3] {
        [self.numbers.len(), self.names.len(), self.losses.len()]
    }

    pub fn leave(&mut self, [numbers, names, losses]: [usize; 3]) {
        for name in self.losses.drain(losses..) {
            self.lost.remove(name);
        }
        for number in self.numbers.drain(numbers..) {
            self.numbered[number as usize] = None;
        }
        for position in self.names.drain(names..) {
            self.named[position as usize].1 = None;
        }
    }
}

impl<'a> Parser<'a> {
    /// Reads an operand.
    #[inline(always)]
    pub fn operand(&mut self) -> Result<Use<'a>> {
        let (place, name) = (self.place(), self.sigil_name(b'%', "a value such as `%0`")?);
        let has_number = self.peek() == b'#' && self.byte(self.position + 1).is_ascii_digit();
        let result = if has_number && self.eat("#") { self.integer()? } else { 0 };
        Ok(Use { name, result, place })
    }

    /// Reads any number of operands with commas between them. A comma that is followed by
    /// anything else stays unread.
    #[inline]
    pub fn operands(&mut self) -> Result<Uses<'a>> {
        let mut uses = Uses::new();
        while self.peek() == b'%' {
            uses.push(self.operand()?);
            let (comma, operand_end) = (self.position, self.token_end);
            if !self.eat(",") || self.peek() != b'%' {
                (self.position, self.token_end) = (comma, operand_end);
                break;
            }
        }
        Ok(uses)
    }

    /// Reads exactly `N` operands with commas between them.
    #[inline]
    pub fn operands_exactly<const N: usize>(&mut self) -> Result<[Use<'a>; N]> {
        let mut uses = [self.operand()?; N];
        for operand in &mut uses[1..] {
            self.expect(",")?;
            *operand = self.operand()?;
        }
        Ok(uses)
    }

    /// Reads `%a, %b : i32, f32`, or nothing if no operand is next.
    pub fn typed_operands(&mut self) -> Result<SmallVec<[Value; 4]>> {
        let uses = self.operands()?;
        if uses.is_empty() {
            return Ok(SmallVec::new());
        }
        self.expect(":")?;
        let types = self.types()?;
        self.resolve_each(&uses, &types)
    }

    /// The value that an operand names, which must have the type `ty`.
    #[inline(always)]
    pub fn resolve(&mut self, operand: Use<'a>, ty: Type) -> Result<Value> {
        let Some(group) = self.values.get(operand.name) else {
            return self.forward_use(operand, ty);
        };
        let value = pick(group, operand)?;
        if self.ir.type_of(value) == ty {
            Ok(value)
        } else {
            Err(self.wrong_type(operand, ty, value, group))
        }
    }

    /// The value that an operand names, which must be defined by now, as its type is not written.
    pub fn resolve_earlier(&mut self, operand: Use<'a>) -> Result<Value> {
        match self.values.get(operand.name) {
            Some(group) => pick(group, operand),
            None if self.values.lost.contains(operand.name) => Err(follow_on()),
            None => Err(undefined(operand.name, operand.place)),
        }
    }

    /// The values that operands name, which must all have the type `ty`.
    #[inline]
    pub fn resolve_all(&mut self, uses: &[Use<'a>], ty: Type) -> Result<SmallVec<[Value; 4]>> {
        uses.iter().map(|&operand| self.resolve(operand, ty)).collect()
    }

    /// The values that operands name, given one type for each.
    pub fn resolve_each(
        &mut self,
        uses: &[Use<'a>],
        types: &[Type],
    ) -> Result<SmallVec<[Value; 4]>> {
        if uses.len() != types.len() {
            let (operands, found) = (uses.len(), types.len());
            let error = Error::new(format!(
                "expected a type for each of {operands} operands, found {found}"
            ));
            return Err(error.at(uses.first().map_or(Place::Unknown, |first| first.place)));
        }
        uses.iter().zip(types).map(|(&operand, &ty)| self.resolve(operand, ty)).collect()
    }

    #[cold]
    fn wrong_type(&mut self, operand: Use<'_>, used_as: Type, value: Value, group: Group) -> Error {
        // The earlier error may never have been reported, if it came from trying an op's old form.
        let earlier = self.values.misused.entry((value, used_as)).or_insert(operand.place);
        if self.mistakes.errors.iter().any(|error| error.place() == *earlier) {
            return follow_on();
        }
        *earlier = operand.place;
        let (name, found) = (operand.name, self.ir.type_text(self.ir.type_of(value)));
        let wanted = self.ir.type_text(used_as);
        Error::new(format!("`%{name}` is used as `{wanted}`, but has the type `{found}`"))
            .at(operand.place)
            .with_note(format!("`%{name}` is defined here"), Place::Text(group.offset))
    }

    /// A stand-in for a value that is not defined yet.
    #[cold]
    fn forward_use(&mut self, operand: Use<'a>, ty: Type) -> Result<Value> {
        let Use { name, result, place } = operand;
        if self.values.lost.contains(name) {
            return Ok(self.ir.placeholder(ty));
        }
        let uses = self.values.awaited.entry(name).or_default();
        let Some(earlier) = uses.iter().find(|earlier| earlier.result == result) else {
            let placeholder = self.ir.placeholder(ty);
            uses.push(ForwardUse { result, placeholder, place });
            return Ok(placeholder);
        };
        let first_type = self.ir.type_of(earlier.placeholder);
        if first_type == ty {
            return Ok(earlier.placeholder);
        }
        let (wanted, found) = (self.ir.type_text(ty), self.ir.type_text(first_type));
        let error =
            Error::new(format!("`%{name}` is used as `{wanted}`, and earlier as `{found}`"));
        Err(error.at(place).with_note("it is first used here", earlier.place))
    }

    /// Lets `name` stand for `count` values from `first` on, until its region ends.
    #[inline]
    pub(super) fn define(&mut self, name: Use<'a>, first: Value, count: u32) {
        let Place::Text(offset) = name.place else { return };
        let group = Group { first, count, offset };
        if let Some(earlier) = self.values.insert(name.name, group) {
            self.defined_twice(name, earlier);
        } else if !self.values.awaited.is_empty() {
            self.meet_forward_uses(name.name, group);
        }
    }

    /// Later uses may mean either definition, so the name is lost.
    #[cold]
    fn defined_twice(&mut self, Use { name, place, .. }: Use<'a>, earlier: Group) {
        self.values.withdraw(name);
        let error = Error::new(format!("`%{name}` is defined twice")).at(place);
        let error = error.with_note("it is first defined here", Place::Text(earlier.offset));
        self.report_in_scope(
            error.with_help("for two values of one source name, add a suffix such as `.1`"),
        );
    }

    fn meet_forward_uses(&mut self, name: &'a str, group: Group) {
        for ForwardUse { result, placeholder, place } in
            self.values.awaited.remove(name).unwrap_or_default()
        {
            let (operand, used_as) = (Use { name, result, place }, self.ir.type_of(placeholder));
            match pick(group, operand) {
                Ok(value) if self.ir.type_of(value) == used_as => {
                    self.values.resolved.push((placeholder, value))
                }
                Ok(value) => {
                    let error = self.wrong_type(operand, used_as, value, group);
                    self.report(error);
                }
                Err(error) => self.report(error),
            }
        }
    }

    /// Reports each value that was used from `start` on and has not been defined.
    pub(super) fn check_defined(&mut self, start: Place) {
        let missing = self.values.awaited.extract_if(|_, uses| uses[0].place >= start);
        let mut missing = Vec::from_iter(missing.map(|(name, uses)| (uses[0].place, name)));
        missing.sort_unstable();
        for (place, name) in missing {
            let is_word =
                !self.mistakes.has_stopped && name.len() > 2 && small_number(name).is_none();
            let candidates = if is_word { &self.values.names[..] } else { &[] };
            let candidates = candidates.iter().map(|&at| self.values.named[at as usize].0);
            self.report_in_scope(undefined(name, place).suggest(name, candidates));
        }
    }

    pub(super) fn finish_values(&mut self) {
        self.check_defined(Place::Unknown);
        self.ir.resolve_placeholders(&std::mem::take(&mut self.values.resolved));
    }
}

fn undefined(name: &str, place: Place) -> Error {
    Error::new(format!("`%{name}` is not defined")).at(place)
}

#[inline]
fn pick(group: Group, operand: Use<'_>) -> Result<Value> {
    if operand.result >= group.count {
        let Use { name, result, place } = operand;
        let message = format!("`%{name}` has {} results, so there is no `#{result}`", group.count);
        return Err(Error::new(message).at(place));
    }
    Ok(Value::from_index(group.first.index() + operand.result as usize))
}
