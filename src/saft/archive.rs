//! Finds the XML in a file that may be a zip, and holds it to the size limit.

use std::io::{self, Read, Seek, SeekFrom};

use zip::ZipArchive;
use zip::result::ZipError;

use super::{MAX_BYTES, Result};
use crate::refusal::Refusal;

const ZIP_MARK: &[u8] = b"PK";

pub fn with_xml<T>(mut file: impl Read + Seek, read: impl FnOnce(&mut dyn Read) -> Result<T>) -> Result<T> {
    let (size, is_zip) = look_at(&mut file).map_err(unreadable)?;
    check_size(size)?;
    if !is_zip {
        return read(&mut file.take(size));
    }
    let mut archive = ZipArchive::new(file).map_err(zip_refusal)?;
    let index = xml_entry(&archive)?;
    let entry = archive.by_index(index).map_err(zip_refusal)?;
    let size = entry.size();
    check_size(size)?;
    // The stated size may be false. One byte more lets the reader reach the end, where the checksum is tested.
    read(&mut entry.take(size + 1)).map_err(|refusal| match refusal {
        Refusal::SaftUnreadable { .. } => Refusal::SaftZipDamaged,
        other => other,
    })
}

fn look_at(file: &mut (impl Read + Seek)) -> io::Result<(u64, bool)> {
    let size = file.seek(SeekFrom::End(0))?;
    file.rewind()?;
    let mut start = Vec::new();
    file.by_ref().take(ZIP_MARK.len() as u64).read_to_end(&mut start)?;
    file.rewind()?;
    Ok((size, start == ZIP_MARK))
}

fn check_size(size: u64) -> Result<()> {
    match size {
        0 => Err(Refusal::SaftEmpty),
        1..=MAX_BYTES => Ok(()),
        _ => Err(Refusal::SaftTooLarge),
    }
}

fn xml_entry(archive: &ZipArchive<impl Read + Seek>) -> Result<usize> {
    let mut found = Vec::new();
    for (index, name) in archive.file_names().enumerate() {
        let name = name.map_err(zip_refusal)?.to_lowercase();
        // macOS adds a hidden file of the same name.
        if name.ends_with(".xml") && !name.starts_with("__macosx/") {
            found.push(index);
        }
    }
    match found[..] {
        [only] => Ok(only),
        [] if archive.len() == 1 => Ok(0),
        _ => Err(Refusal::SaftZipContents { count: found.len() }),
    }
}

fn zip_refusal(error: ZipError) -> Refusal {
    match error {
        ZipError::UnsupportedArchive(_) | ZipError::InvalidPassword | ZipError::CompressionMethodNotSupported(_) => {
            Refusal::SaftZipUnsupported
        }
        _ => Refusal::SaftZipDamaged,
    }
}

pub fn unreadable(error: impl ToString) -> Refusal {
    Refusal::SaftUnreadable { cause: error.to_string() }
}
