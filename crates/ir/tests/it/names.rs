//! Source names survive readable text, however odd or repeated.

use spirelet_ir::{Ir, Op, PrintOptions, print};

fn names(ir: &Ir, root: Op) -> Vec<Option<Vec<u8>>> {
    let results = ir.walk(root).flat_map(|op| ir.results(op));
    results.map(|value| ir.value_name(value).map(|name| ir.bytes(name).to_vec())).collect()
}

#[test]
fn names_read_back() {
    let wanted: [Option<&[u8]>; 9] = [
        Some(b"x"),
        None,
        Some(b"x"),
        Some(b"x.1"),
        Some(b"x"),
        Some(b"0"),
        Some(b"arg0"),
        Some(b"a \"b\"\n\xFF"),
        None,
    ];
    let text = "%0:3 = \"demo.op\"() : () -> (i1, i1, i1)\n\
                %1:6 = \"demo.op\"(%0#1) : (i1) -> (i1, i1, i1, i1, i1, i1)";
    let (mut ir, root) = crate::read(text).unwrap();
    let values: Vec<_> = ir.walk(root).flat_map(|op| ir.results(op)).collect();
    for (value, name) in values.into_iter().zip(wanted) {
        let name = name.map(|name| ir.ident(name));
        ir.set_value_name(value, name);
    }
    let printed = print(&ir, root, PrintOptions::readable());
    assert!(printed.contains("%x, %0, %x.1 = "), "{printed}");
    let (again, again_root) = crate::read(&printed).unwrap();
    assert_eq!(names(&again, again_root), names(&ir, root));
    assert_eq!(print(&again, again_root, PrintOptions::readable()), printed);
}

#[test]
fn a_suffix_is_free_again_after_its_region() {
    let value = |name: &str| format!("%{name} = \"demo.op\"() : () -> i1\n");
    let region = |inside: String| format!("\"demo.region\"() ({{\n{inside}}}) : () -> ()\n");
    let inner = region(value("x.7") + &value("x.8"));
    let (ir, root) = crate::read(&(value("x") + &value("x.5") + &inner + &inner)).unwrap();
    let printed = print(&ir, root, PrintOptions::readable());
    let defined = printed.lines().filter_map(|line| line.trim().split_once(" = "));
    let expected = ["%x", "%x.1", "%x.2", "%x.3", "%x.2", "%x.3"];
    assert_eq!(Vec::from_iter(defined.map(|(name, _)| name)), expected);
}
