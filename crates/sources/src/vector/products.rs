//! The ops that reduce vectors along some of their dimensions, or multiply them across them.

use spirelet_form::SlotType::Same;
use spirelet_form::{ANY, Content, Enumeration, Form, Notation, Property, one, optional};
use spirelet_ir::{
    AffineExpr, Attr, AttrData, Error, Ir, Op, OpState, Parser, Printer, Result, Syntax, Type,
    TypeData,
};

use super::rules::{check_result, element};
use super::{KINDS, shape};
use crate::Reduction;
use crate::classes::VECTOR;
use crate::keywords::Keywords;
use crate::shapes::{dense_list, operand_type, result_type};

keyword_enum! {
    /// Whether a dimension of a `vector.contract` is kept or summed over.
    IteratorType in [] {
        Parallel "parallel" = 0,
        Reduction "reduction" = 1,
    }
}

pub(super) const ITERATORS: Keywords =
    Keywords { name: "iterator_type", cases: IteratorType::CASES, ..KINDS };

const KIND: Property = Property::with_default("kind", Content::Keyword(&KINDS), 0);

const MAPS: Content = Content::Other("a list of three affine maps", |ir, attr| {
    ir.as_array(attr)
        .is_some_and(|all| all.len() == 3 && all.iter().all(|&it| Content::MAP.holds(ir, it)))
});
const ITERATOR_LIST: Content =
    Content::Other("a list of `\"parallel\"` and `\"reduction\"`", |ir, attr| {
        ir.as_array(attr).is_some_and(|all| all.iter().all(|&it| ITERATORS.value(ir, it).is_some()))
    });

pub(super) const MULTI_REDUCTION: Form = Form {
    operands: &[one("source", VECTOR), one("acc", Same("dest"))],
    results: &[one("dest", ANY)],
    properties: &[
        Property::required("kind", KIND.content),
        Property::required("reduction_dims", Content::Ints(Type::I64)),
    ],
    text: Notation::Template(" $kind, $source, $acc# $reduction_dims : &source to &dest"),
    rule: Some(check_multi_reduction),
    ..Form::PURE
};

pub(super) const OUTER_PRODUCT: Form = Form {
    operands: &[one("lhs", VECTOR), one("rhs", ANY), optional("acc", Same("result"))],
    results: &[one("result", VECTOR)],
    properties: &[KIND],
    text: Notation::Custom(&Syntax { parse: parse_outer_product, print: print_outer_product }),
    rule: Some(check_outer_product),
    ..Form::PURE
};

pub(super) const CONTRACT: Form = Form {
    operands: &[one("lhs", VECTOR), one("rhs", VECTOR), one("acc", Same("result"))],
    results: &[one("result", ANY)],
    properties: &[
        Property::required("indexing_maps", MAPS),
        Property::required("iterator_types", ITERATOR_LIST),
        KIND,
    ],
    text: Notation::Custom(&Syntax { parse: parse_contract, print: print_contract }),
    rule: Some(check_contract),
    ..Form::PURE
};

fn list<'a>(ir: &'a Ir, op: Op, name: &str) -> &'a [Attr] {
    ir.attr(op, name).and_then(|attr| ir.as_array(attr)).unwrap_or_default()
}

/// What a `vector.contract` does along each dimension of its maps.
pub fn iterator_types(ir: &Ir, op: Op) -> Vec<IteratorType> {
    let keyword = |&attr| IteratorType::from_number(ITERATORS.value(ir, attr)?);
    list(ir, op, "iterator_types").iter().filter_map(keyword).collect()
}

fn check_multi_reduction(ir: &Ir, op: Op) -> Result<()> {
    let (source, reduced) = (operand_type(ir, op, 0), dense_list(ir, op, "reduction_dims"));
    let dimensions = shape(ir, source).iter().zip(0..);
    let kept: Vec<i64> = dimensions.filter(|it| !reduced.contains(&it.1)).map(|it| *it.0).collect();
    let are_distinct = kept.len() + reduced.len() == shape(ir, source).len();
    require!(are_distinct, ir, op, "needs distinct dimensions of `{}`", ir.type_text(source));
    check_result(ir, op, &kept)?;
    Reduction::check(ir, op, source)
}

fn parse_outer_product(p: &mut Parser<'_>, state: &mut OpState) -> Result<()> {
    let uses = p.operands()?;
    p.attr_dict(state)?;
    let (left, right) = (p.colon_type()?, p.expect(",").and_then(|()| p.ty())?);
    let (shape, element) =
        ([shape(p.ir, left), shape(p.ir, right)].concat(), p.ir.element_type(left));
    let product = p.ir.intern_type(TypeData::Vector { shape: shape.into(), scalable: 0, element });
    state
        .operands
        .extend(p.resolve_each(&uses, &[left, right, product][..uses.len().clamp(2, 3)])?);
    state.results.push(product);
    Ok(())
}

fn print_outer_product(p: &mut Printer<'_>, op: Op) -> Option<()> {
    let ir = p.ir;
    let elided: &[_] = if ir.operands(op).len() == 2 { &[KIND.name] } else { &[] };
    p.text(" ").values(ir.operands(op)).attr_dict(op, elided);
    p.text(" : ").types(ir.operand_types(op).take(2));
    Some(())
}

fn check_outer_product(ir: &Ir, op: Op) -> Result<()> {
    let [left, right] = [0, 1].map(|number| operand_type(ir, op, number));
    let (rows, columns) = (shape(ir, left), shape(ir, right));
    let fits = rows.len() == 1 && columns.len() < 2 && element(ir, left) == element(ir, right);
    require!(fits, ir, op, "multiplies a row by a row or a scalar, of the same element");
    check_result(ir, op, &[rows, columns].concat())?;
    Reduction::check(ir, op, left)
}

fn parse_contract(p: &mut Parser<'_>, state: &mut OpState) -> Result<()> {
    let (place, traits) = (p.place(), p.attr()?);
    let traits =
        p.ir.as_dict(traits).ok_or_else(|| Error::new("expected a dictionary").at(place))?;
    state.add_entries(p.ir.entries(traits));
    let written = p.ir.lookup(traits, "iterator_types").and_then(|attr| p.ir.as_array(attr));
    let iterators = written.unwrap_or_default().to_vec().into_iter().map(|attr| {
        let word = p.ir.as_string(attr).map(|word| p.ir.text(word));
        let case = ITERATORS.cases.iter().find(|case| word.as_deref() == Some(case.0));
        case.map_or(attr, |case| ITERATORS.attr(p.ir, case.1))
    });
    let iterators: Vec<Attr> = iterators.collect();
    state.set_attr("iterator_types", p.ir.array_attr(iterators));
    let uses = p.operands_exactly::<3>()?;
    p.attr_dict(state)?;
    let mut after = |token| p.expect(token).and_then(|()| p.ty());
    let types = [after(":")?, after(",")?, after("into")?];
    state.operands.extend(p.resolve_each(&uses, &types)?);
    state.results.push(types[2]);
    Ok(())
}

fn print_contract(p: &mut Printer<'_>, op: Op) -> Option<()> {
    let ir = p.ir;
    p.text(" {indexing_maps = ").attr(ir.attr(op, "indexing_maps")?).text(", iterator_types = [");
    p.separated(iterator_types(ir, op), |p, it| p.string(it.word().as_bytes()));
    p.text("], kind = ").attr(ir.attr(op, KIND.name)?).text("} ").values(ir.operands(op));
    p.attr_dict(op, ir.def(op).properties).text(" : ").types(ir.operand_types(op).take(2));
    p.text(" into ").ty(result_type(ir, op));
    Some(())
}

fn check_contract(ir: &Ir, op: Op) -> Result<()> {
    let [left, right] = [0, 1].map(|number| element(ir, operand_type(ir, op, number)));
    require!(left == right, ir, op, "needs two factors with the same element");
    iteration_shape(ir, op)?;
    Reduction::check(ir, op, result_type(ir, op))
}

/// How many steps each iterator of a `vector.contract` takes.
pub(super) fn iteration_shape(ir: &Ir, op: Op) -> Result<Box<[i64]>> {
    let iterators = iterator_types(ir, op);
    let mut extents = vec![None; iterators.len()];
    for (number, &attr) in list(ir, op, "indexing_maps").iter().enumerate() {
        let AttrData::AffineMap(map) = ir.attr_data(attr) else { continue };
        let shape = shape(ir, operand_type(ir, op, number));
        let takes_each = (map.dims as usize, map.symbols) == (iterators.len(), 0);
        let mut agrees = |(result, &extent): (&AffineExpr, &i64)| match *result {
            AffineExpr::Dim(at) => {
                let is_summed = iterators[at as usize] == IteratorType::Reduction;
                *extents[at as usize].get_or_insert(extent) == extent && !(is_summed && number == 2)
            }
            _ => false,
        };
        let fits = takes_each
            && map.results.len() == shape.len()
            && map.results.iter().zip(shape).all(&mut agrees);
        require!(fits, ir, op, "has a map for operand {number} that does not fit its shape");
    }
    let extents: Option<_> = extents.into_iter().collect();
    extents.ok_or_else(|| ir.error(op, "has an iterator that no map uses"))
}
