//! A file too large for memory that holds buyers' data, such as an uploaded SAF-T.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::os::unix::fs::FileExt;
use std::path::Path;

use chacha20::XChaCha20;
use chacha20::cipher::{KeyIvInit, StreamCipher, StreamCipherSeek};

use super::random_bytes;

/// It has no name on the disk, and is encrypted with a key that only this value holds. So nothing readable is left
/// once it is dropped, or the process dies.
pub struct Spool {
    file: File,
    key: [u8; 32],
    size: u64,
}

impl Spool {
    pub fn new_in(folder: &Path) -> io::Result<Self> {
        Ok(Self { file: tempfile::tempfile_in(folder)?, key: random_bytes(), size: 0 })
    }

    pub fn reader(&self) -> SpoolReader<'_> {
        SpoolReader { spool: self, position: 0 }
    }

    /// Encrypts or decrypts the bytes at `position`. The key serves one file, so the nonce can be fixed.
    fn apply_cipher(&self, position: u64, bytes: &mut [u8]) {
        let mut cipher = XChaCha20::new(&self.key.into(), &[0; 24].into());
        cipher.seek(position);
        cipher.apply_keystream(bytes);
    }
}

impl Write for Spool {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let mut encrypted = bytes.to_vec();
        self.apply_cipher(self.size, &mut encrypted);
        self.file.write_all_at(&encrypted, self.size)?;
        self.size += bytes.len() as u64;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

pub struct SpoolReader<'a> {
    spool: &'a Spool,
    position: u64,
}

impl Read for SpoolReader<'_> {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        if self.position >= self.spool.size {
            return Ok(0);
        }
        let count = self.spool.file.read_at(bytes, self.position)?;
        self.spool.apply_cipher(self.position, &mut bytes[..count]);
        self.position += count as u64;
        Ok(count)
    }
}

impl Seek for SpoolReader<'_> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(position) => Some(position),
            SeekFrom::End(offset) => self.spool.size.checked_add_signed(offset),
            SeekFrom::Current(offset) => self.position.checked_add_signed(offset),
        };
        self.position = position.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_spool_reads_back_from_anywhere_and_leaves_nothing_readable() {
        let folder = tempfile::tempdir().unwrap();
        let text = "Maria Exemplo 123456789 ".repeat(40);
        let mut spool = Spool::new_in(folder.path()).unwrap();
        text.as_bytes().chunks(77).for_each(|chunk| spool.write_all(chunk).unwrap());

        let mut reader = spool.reader();
        reader.seek(SeekFrom::End(-101)).unwrap();
        assert_eq!(io::read_to_string(reader).unwrap(), text[text.len() - 101..]);

        let mut on_disk = vec![0; text.len()];
        spool.file.read_exact_at(&mut on_disk, 0).unwrap();
        assert!(!String::from_utf8_lossy(&on_disk).contains("Maria"));
        assert_eq!(folder.path().read_dir().unwrap().count(), 0);
    }
}
