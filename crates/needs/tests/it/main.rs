//! The rules for types. Whole modules are tested through the command line.

use spirelet_grammar::{Capability as C, StorageClass};
use spirelet_needs::types::NumberType;

#[test]
fn a_narrow_scalar_needs_what_its_storage_class_says() {
    let needs = |scalar: NumberType, class| scalar.for_storage(class).collect::<Vec<_>>().concat();
    assert_eq!(
        needs(NumberType::Int(8), Some(StorageClass::PushConstant)),
        [C::StoragePushConstant8]
    );
    assert_eq!(needs(NumberType::Float(16), Some(StorageClass::Input)), [C::StorageInputOutput16]);
    assert_eq!(needs(NumberType::Int(8), Some(StorageClass::Input)), [C::Int8]);
    assert_eq!(needs(NumberType::Int(16), None), [C::Int16]);
    assert_eq!(needs(NumberType::Int(64), Some(StorageClass::Uniform)), [C::Int64]);
}
