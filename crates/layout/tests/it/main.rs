//! The layout arithmetic. Whole modules are tested through the command line.

use spirelet_layout::{Extent, LayoutRule, StructLayout};

#[test]
fn the_rules_place_a_float_after_two_vec3() {
    let place = |rule: LayoutRule| {
        let vec3 = rule.vector(Extent::scalar(4), 3);
        let mut layout = StructLayout::new(rule);
        layout.add(rule.array(vec3, rule.stride(vec3), 2), 0);
        (rule.stride(Extent::scalar(4)), layout.next_offset(Extent::scalar(4)))
    };
    assert_eq!(
        [LayoutRule::Std140, LayoutRule::Std430, LayoutRule::Scalar].map(place),
        [(16, 32), (4, 32), (4, 24)]
    );
}
