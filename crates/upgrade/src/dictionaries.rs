//! Target and ABI attributes that were once plain dictionaries.

use spirelet_grammar::StorageClass;
use spirelet_ir::{Attr, Ir, Parser};

/// Spells an old attribute in today's way, unless it is not of the old form.
pub type Convert = fn(&Ir, Attr) -> Option<String>;

/// Converts the attribute at the start of `text`, and says how long it was.
pub fn read(text: &str, convert: Convert) -> Option<(String, usize)> {
    let mut ir = Ir::new(&[]);
    let (attr, length) = {
        let mut parser = Parser::new(&mut ir, text);
        (parser.attr().ok()?, text.len() - parser.rest().len())
    };
    Some((convert(&ir, attr)?, length))
}

/// A dense vector of integers as `[1, 2, 3]`, with `suffix` after each.
fn list(ir: &Ir, dense: Attr, suffix: &str) -> Option<String> {
    let items: Vec<_> =
        ir.dense_bits(dense)?.take(4).map(|item| format!("{item}{suffix}")).collect();
    Some(format!("[{}]", items.join(", ")))
}

/// `{max_compute_workgroup_invocations = 128 : i32, …}`.
pub fn resource_limits(ir: &Ir, old: Attr) -> Option<String> {
    let limit = |&(name, value): &(_, Attr)| {
        let value =
            ir.as_int(value).map(|it| it.to_string()).or_else(|| list(ir, value, " : i32"))?;
        Some(format!("{} = {value}", ir.text(name)))
    };
    let limits: Vec<_> = ir.entries(ir.as_dict(old)?).iter().map(limit).collect::<Option<_>>()?;
    Some(format!("#spirv.resource_limits<{}>", limits.join(", ")))
}

/// `{local_size = dense<[32, 1, 1]> : vector<3xi32>}`.
pub fn entry_point_abi(ir: &Ir, old: Attr) -> Option<String> {
    let entries = ir.as_dict(old).filter(|&entries| ir.entries(entries).len() == 1)?;
    workgroup_size(ir, ir.lookup(entries, "local_size")?)
}

/// The `dense<…>` in it.
pub fn workgroup_size(ir: &Ir, old: Attr) -> Option<String> {
    Some(format!("#spirv.entry_point_abi<workgroup_size = {}>", list(ir, old, "")?))
}

/// `{binding = 0 : i32, descriptor_set = 0 : i32, storage_class = 12 : i32}`.
pub fn interface_var_abi(ir: &Ir, old: Attr) -> Option<String> {
    let entries = ir.as_dict(old)?;
    let number = |name| ir.as_int(ir.lookup(entries, name)?);
    let class = number("storage_class").map(|class| format!(", {}", StorageClass(class as u32)));
    if ir.entries(entries).len() != 2 + usize::from(class.is_some()) {
        return None;
    }
    let (set, binding) = (number("descriptor_set")?, number("binding")?);
    Some(format!("#spirv.interface_var_abi<({set}, {binding}){}>", class.unwrap_or_default()))
}
