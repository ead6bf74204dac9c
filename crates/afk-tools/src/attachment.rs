//! Taking a file into a conversation, in a form and at a size that models accept.

use std::fs::File;
use std::io::{self, Cursor, Read, Seek, Write};
use std::os::fd::AsFd;
use std::os::unix::fs::FileExt;
use std::path::PathBuf;
use std::process::Stdio;
use std::time::Duration;

use afk_config::Secrets;
use afk_protocol::text::{clip, size};
use afk_protocol::{Attachment, BlobId, Media};
use afk_store::Blobs;
use image::codecs::jpeg::JpegEncoder;
use image::metadata::Orientation;
use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader, ImageResult};
use rustix::process::{Resource, Rlimit, setrlimit};

use crate::text_file::TextFile;

/// afk's first argument when it is started to read a PDF.
pub const PDF_READER: &str = "__pdf";
pub const MAX_FILE_BYTES: u64 = 64 << 20;

/// Anthropic takes no longer side once a request has many images, and no more than 5 MB of base 64 for one.
const MAX_SIDE: u32 = 2_000;
const MAX_IMAGE_BYTES: usize = 3 << 20;
/// A request may be 32 MB in all. A larger PDF goes as its text.
const MAX_PDF_BYTES: usize = 20 << 20;
const MAX_TEXT_BYTES: usize = 400 << 10;
const PDF_TIME: Duration = Duration::from_secs(30);
const PDF_MEMORY: u64 = 2 << 30;

pub struct Intake {
    pub afk: PathBuf,
    pub blobs: Blobs,
    pub secrets: Secrets,
}

/// By its content, whatever its name.
pub(crate) fn is_media(bytes: &[u8]) -> bool {
    is_pdf(bytes) || image::guess_format(bytes).is_ok_and(|format| format.reading_enabled())
}

fn is_pdf(bytes: &[u8]) -> bool {
    bytes.starts_with(b"%PDF-")
}

impl Intake {
    /// The error is a sentence that names the file.
    pub async fn take(&self, name: &str, bytes: Vec<u8>) -> Result<Attachment, String> {
        let (media, text) =
            self.convert(bytes).await.map_err(|problem| format!("{name} cannot be attached: {problem}"))?;
        Ok(Attachment { name: name.to_owned(), media, text })
    }

    async fn convert(&self, bytes: Vec<u8>) -> Result<(Option<Media>, Option<BlobId>), String> {
        let put = |bytes: &[u8]| self.blobs.put(bytes).map_err(|error| error.to_string());
        let put_text = |text: &str| put(clip(&self.secrets.mask(text), MAX_TEXT_BYTES).as_bytes());
        let media = |media_type: &str, bytes| {
            put(bytes).map(|blob| Media { media_type: media_type.to_owned(), blob })
        };

        if is_pdf(&bytes) {
            let text = self.pdf_text(&bytes).await.ok().filter(|text| !text.trim().is_empty());
            // A secret in a document cannot be masked there.
            let goes_whole = bytes.len() <= MAX_PDF_BYTES
                && !text.as_ref().is_some_and(|text| self.secrets.occur_in(text));
            if !goes_whole && text.is_none() {
                return Err(format!("it is over {} and has no text to extract", size(MAX_PDF_BYTES as u64)));
            }
            let whole = goes_whole.then(|| media("application/pdf", &bytes));
            return Ok((whole.transpose()?, text.as_deref().map(put_text).transpose()?));
        }
        if is_media(&bytes) {
            let fitted =
                tokio::task::spawn_blocking(|| fit(bytes)).await.map_err(|error| error.to_string())?;
            let (format, bytes) = fitted.map_err(|error| error.to_string())?;
            return Ok((Some(media(format.to_mime_type(), &bytes)?), None));
        }
        match TextFile::decode(&bytes) {
            Ok(file) if file.text.len() <= MAX_TEXT_BYTES => Ok((None, Some(put_text(&file.text)?))),
            Ok(_) => Err(format!(
                "it is text of over {}; name it, and the agent will read it",
                size(MAX_TEXT_BYTES as u64)
            )),
            Err(_) => Err("it is not text, a PDF, or a PNG, JPEG, GIF or WebP image".to_owned()),
        }
    }

    /// In a process of its own, since the library panics and prints on files that it does not like.
    async fn pdf_text(&self, bytes: &[u8]) -> io::Result<String> {
        let mut file = tempfile::tempfile()?;
        file.write_all_at(bytes, 0)?;
        let mut reader = tokio::process::Command::new(&self.afk);
        reader
            .arg(PDF_READER)
            .env_clear()
            .stdin(file.try_clone()?)
            .stdout(Stdio::null())
            .stderr(Stdio::null());
        if !tokio::time::timeout(PDF_TIME, reader.kill_on_drop(true).status()).await??.success() {
            return Err(io::ErrorKind::InvalidData.into());
        }
        file.rewind()?;
        io::read_to_string(file)
    }
}

/// The whole job of a [`PDF_READER`]: its standard input is a PDF, which it replaces with the text.
pub fn read_pdf() -> io::Result<()> {
    for (resource, most) in [(Resource::As, PDF_MEMORY), (Resource::Core, 0)] {
        let _ = setrlimit(resource, Rlimit { current: Some(most), maximum: Some(most) });
    }
    let (mut file, mut bytes) = (File::from(io::stdin().as_fd().try_clone_to_owned()?), Vec::new());
    file.read_to_end(&mut bytes)?;
    let text = pdf_extract::extract_text_from_mem(&bytes).map_err(io::Error::other)?;
    file.set_len(0).and_then(|()| file.rewind())?;
    file.write_all(text.trim().as_bytes())
}

/// Always decodes, so that a broken image is refused here and not by every later request.
fn fit(bytes: Vec<u8>) -> ImageResult<(ImageFormat, Vec<u8>)> {
    let format = image::guess_format(&bytes)?;
    let mut decoder = ImageReader::with_format(Cursor::new(&bytes), format).into_decoder()?;
    image::Limits::default().reserve(decoder.total_bytes())?;
    let orientation = decoder.orientation()?;
    let mut image = DynamicImage::from_decoder(decoder)?;
    let is_large = image.width().max(image.height()) > MAX_SIDE;
    // A GIF may be animated, which OpenAI refuses.
    if !is_large
        && bytes.len() <= MAX_IMAGE_BYTES
        && orientation == Orientation::NoTransforms
        && format != ImageFormat::Gif
    {
        return Ok((format, bytes));
    }

    if is_large {
        image = image.thumbnail(MAX_SIDE, MAX_SIDE);
    }
    image.apply_orientation(orientation);
    let mut encoded = Vec::new();
    // Text in a screenshot stays sharp only in a PNG.
    if format != ImageFormat::Jpeg {
        image.write_to(Cursor::new(&mut encoded), ImageFormat::Png)?;
        if encoded.len() <= MAX_IMAGE_BYTES {
            return Ok((ImageFormat::Png, encoded));
        }
    }
    for quality in [85, 50] {
        encoded.clear();
        image.to_rgb8().write_with_encoder(JpegEncoder::new_with_quality(&mut encoded, quality))?;
        if encoded.len() <= MAX_IMAGE_BYTES {
            break;
        }
    }
    Ok((ImageFormat::Jpeg, encoded))
}
