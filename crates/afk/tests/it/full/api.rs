//! The API under many more made-up requests, and in sequences.

#[test]
fn schemathesis_finds_no_fault_in_any_phase() {
    crate::e2e::schemathesis::finds_no_fault("coverage,fuzzing,stateful", 60);
}
