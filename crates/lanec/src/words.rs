//! Options that come as one line of text, from a response file or from a driver's caller.

use std::iter::from_fn;

/// Splits a line as Windows does, where a backslash is special only before a double quote:
/// <https://learn.microsoft.com/cpp/c-language/parsing-c-command-line-arguments>. At the start of
/// an argument, a single quote opens a quotation too, and `#` opens a comment.
pub(crate) fn split(line: &str) -> Option<Vec<String>> {
    let mut characters = line.chars().peekable();
    let mut words = Vec::new();
    loop {
        while characters.next_if(char::is_ascii_whitespace).is_some() {}
        if characters.peek().is_none_or(|&first| first == '#') {
            return Some(words);
        }
        let mut word = String::new();
        let mut is_quoted = false;
        if characters.next_if_eq(&'\'').is_some() {
            word.extend(from_fn(|| characters.next_if(|&each| each != '\'')));
            characters.next()?;
        }
        while let Some(next) = characters.next_if(|each| is_quoted || !each.is_ascii_whitespace()) {
            match next {
                '"' if is_quoted && characters.next_if_eq(&'"').is_some() => word.push('"'),
                '"' => is_quoted = !is_quoted,
                '\\' => {
                    let count = 1 + from_fn(|| characters.next_if_eq(&'\\')).count();
                    let escapes = characters.peek() == Some(&'"');
                    word += &"\\".repeat(if escapes { count / 2 } else { count });
                    word.extend(characters.next_if(|_| escapes && count % 2 == 1));
                }
                _ => word.push(next),
            }
        }
        words.push((!is_quoted).then_some(word)?);
    }
}
