//! Pins what the compiler says of each mistake. `TRYBUILD=overwrite` rewrites the expectations.

#[test]
fn mistakes_are_explained() {
    trybuild::TestCases::new().compile_fail("cases/*.rs");
}
