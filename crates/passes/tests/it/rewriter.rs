//! The use index, through every kind of change.

use spirelet_dialect::op;
use spirelet_passes::Rewriter;

#[test]
fn uses_follow_changes() {
    let (mut ir, root) = crate::parse(
        r#"spirv.func @f(%a: i32, %b: i32) -> i32 "None" {
             %0 = spirv.IMul %a, %a : i32
             %1 = spirv.IAdd %0, %b : i32
             spirv.ReturnValue %1 : i32
           }"#,
    );
    let find = |kind| ir.walk(root).find(|&op| ir.kind(op) == kind).unwrap();
    let [square, sum, exit] = [op::IMul, op::IAdd, op::ReturnValue].map(find);
    let [a, b] = [ir.operands(square)[0], ir.operands(sum)[1]];
    let mut rewriter = Rewriter::new(&mut ir, root);
    assert_eq!(rewriter.users(a), [square]);
    assert!(!rewriter.has_one_use(a) && rewriter.has_one_use(b));

    let ty = rewriter.type_of(a);
    let negated = rewriter.before(square).simple(op::SNegate, &[b], ty);
    assert!(!rewriter.has_one_use(b) && rewriter.is_unused(negated));

    rewriter.replace(square, &[negated]);
    assert!(rewriter.is_unused(a));
    assert_eq!(rewriter.operands(sum), [negated, b]);

    rewriter.modify(sum, |ir| ir.operands_mut(sum)[1] = a);
    assert!(rewriter.has_one_use(a) && rewriter.has_one_use(b) && rewriter.has_one_use(negated));

    rewriter.replace(sum, &[a]);
    assert_eq!(rewriter.users(a), [exit]);
    assert!(rewriter.is_unused(negated));
}
