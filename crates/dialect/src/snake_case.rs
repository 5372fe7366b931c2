//! The grammar's names as text spells them.

/// `RayQueryKHR` as `ray_query_khr`, and `FPRoundingMode` as `fp_rounding_mode`.
pub fn snake_case(name: &str) -> impl Iterator<Item = char> {
    let bytes = name.as_bytes();
    bytes.iter().enumerate().flat_map(move |(at, byte)| {
        let starts_word = at > 0
            && byte.is_ascii_uppercase()
            && (!bytes[at - 1].is_ascii_uppercase()
                || bytes.get(at + 1).is_some_and(u8::is_ascii_lowercase));
        starts_word.then_some('_').into_iter().chain([char::from(byte.to_ascii_lowercase())])
    })
}

/// Whether `name` is `snake` but for case and underscores, which is quick to tell.
pub(crate) fn has_letters(name: &str, snake: &str) -> bool {
    let letters = snake.bytes().filter(|&it| it != b'_').map(|it| it.to_ascii_lowercase());
    name.len() <= snake.len() && name.bytes().map(|it| it.to_ascii_lowercase()).eq(letters)
}
