//! The seeds that a test tries.

use std::ops::Range;

/// The range in `LANEC_SEEDS`, or else the quick one.
pub(crate) fn seeds(quick: Range<u64>) -> Range<u64> {
    std::env::var("LANEC_SEEDS").map_or(quick, |given| {
        let (start, end) = given.split_once("..").expect("LANEC_SEEDS is a range such as 0..5000");
        start.parse().unwrap()..end.parse().unwrap()
    })
}
