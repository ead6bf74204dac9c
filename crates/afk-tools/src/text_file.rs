//! A file as text that can be written back with every untouched byte as it was.

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

use crate::tools::Refusal;

pub(crate) struct TextFile {
    pub text: String,
    bom: Vec<u8>,
    encoding: &'static Encoding,
}

impl TextFile {
    /// What is not Unicode is read as Windows-1252. That gives each byte a character of its own, so a file in any
    /// legacy encoding survives an edit, even if it does not read well.
    pub(crate) fn decode(bytes: &[u8]) -> Result<Self, Refusal> {
        let (declared, bom_length) = Encoding::for_bom(bytes).unwrap_or((UTF_8, 0));
        let (bom, body) = bytes.split_at(bom_length);
        let decode = |encoding: &'static Encoding| {
            let text = encoding.decode_without_bom_handling_and_without_replacement(body)?.into_owned();
            Some(Self { text, bom: bom.to_vec(), encoding })
        };
        let file = decode(declared).or_else(|| decode(WINDOWS_1252)).filter(|file| !file.text.contains('\0'));
        file.ok_or_else(|| {
            format!("This is a binary file of {} bytes. Inspect it with bash.", bytes.len()).into()
        })
    }

    /// `text` in this file's encoding.
    pub(crate) fn encode(&self, text: &str) -> Result<Vec<u8>, Refusal> {
        let mut bytes = self.bom.clone();
        if self.encoding == UTF_16LE {
            bytes.extend(text.encode_utf16().flat_map(u16::to_le_bytes));
        } else if self.encoding == UTF_16BE {
            bytes.extend(text.encode_utf16().flat_map(u16::to_be_bytes));
        } else {
            let (encoded, _, is_lossy) = self.encoding.encode(text);
            if is_lossy {
                return Err(
                    "The file is not UTF-8, and the new text has characters that its encoding lacks. \
                            Use escapes, or convert the file with iconv first."
                        .into(),
                );
            }
            bytes.extend(encoded.iter());
        }
        Ok(bytes)
    }

    /// A whole new `text` in this file's encoding, and with its line endings if they are all CRLF.
    pub(crate) fn encode_like(&self, text: &str) -> Result<Vec<u8>, Refusal> {
        let text = if self.bom.is_empty() { text } else { text.trim_start_matches('\u{feff}') };
        let crlf_count = self.text.matches("\r\n").count();
        if crlf_count > 0 && crlf_count == self.text.matches('\n').count() && !text.contains('\r') {
            return self.encode(&text.replace('\n', "\r\n"));
        }
        self.encode(text)
    }
}
