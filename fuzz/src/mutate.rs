//! Changes a source word by word. A changed byte is mostly a syntax error, and so never reaches a
//! back end.

const EDGES: [&str; 8] =
    ["0", "1", "3", "64", "255", "2147483647", "4294967295", "18446744073709551615"];

/// Has the signature of libFuzzer's custom mutator.
pub fn words(data: &mut [u8], size: usize, most: usize, seed: u32) -> usize {
    let mut random = fastrand::Rng::with_seed(seed.into());
    let changed = str::from_utf8(&data[..size])
        .ok()
        .filter(|_| random.u8(..4) > 0)
        .and_then(|text| change(text, &mut random));
    match changed.filter(|text| text.len() <= most.min(data.len())) {
        Some(text) => {
            data[..text.len()].copy_from_slice(text.as_bytes());
            text.len()
        }
        None => libfuzzer_sys::fuzzer_mutate(data, size, most),
    }
}

/// Puts a word or a line in the place of another, or before it.
fn change(text: &str, random: &mut fastrand::Rng) -> Option<String> {
    let is_by_line = random.u8(..4) == 0;
    let is_gap = |letter: char| {
        if is_by_line { letter == '\n' } else { !letter.is_alphanumeric() && letter != '_' }
    };
    let parts: Vec<&str> = text.split(is_gap).filter(|part| !part.is_empty()).collect();
    let old = *random.choice(&parts)?;
    let is_number = |part: &str| part.starts_with(|first: char| first.is_ascii_digit());
    let alike: Vec<&str> =
        parts.iter().copied().filter(|part| is_number(part) == is_number(old)).collect();
    let new = if is_number(old) && random.bool() {
        random.choice(EDGES)?
    } else {
        random.choice(alike)?
    };
    let start = old.as_ptr().addr() - text.as_ptr().addr();
    let (before, after) = (&text[..start], &text[start + old.len()..]);
    Some(if is_by_line && random.bool() {
        [before, new, "\n", old, after].concat()
    } else {
        [before, new, after].concat()
    })
}
