//! Splitting text into rough tokens, which is all that a change of spelling needs.

fn is_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || "_$.".contains(c)
}

/// The length of the token that starts `rest`.
pub fn token_length(rest: &str) -> Option<usize> {
    let first = rest.chars().next()?;
    let tail = &rest[first.len_utf8()..];
    Some(match first {
        '"' => {
            let mut escaped = false;
            let ends = |c| !std::mem::replace(&mut escaped, c == '\\') && c == '"' || c == '\n';
            tail.find(ends).map_or(rest.len(), |end| end + 2)
        }
        '-' if tail.starts_with('>') => 2,
        _ if is_word(first) || "%@^!#".contains(first) => {
            1 + tail.find(|c| !is_word(c)).unwrap_or(tail.len())
        }
        _ => first.len_utf8(),
    })
}
