//! The browser console, as `build.rs` has built it from `web`.

use std::borrow::Cow;

#[derive(rust_embed::Embed)]
#[folder = "$OUT_DIR/web/dist"]
struct Bundle;

/// A file's bytes and media type, by its path with no slash in front.
pub fn file(path: &str) -> Option<(Cow<'static, [u8]>, String)> {
    let file = Bundle::get(path)?;
    Some((file.data, file.metadata.mimetype().to_owned()))
}
