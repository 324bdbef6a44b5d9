//! As much of the Protocol Buffers wire format as it takes to write a message.

/// A message, field by field. A repeated field is the same number given again.
#[derive(Clone, Default)]
pub(super) struct Message(pub(super) Vec<u8>);

impl Message {
    fn varint(mut self, mut value: u64) -> Self {
        while value >= 0x80 {
            self.0.push(value as u8 | 0x80);
            value >>= 7;
        }
        self.0.push(value as u8);
        self
    }

    pub(super) fn int(self, field: u64, value: i64) -> Self {
        self.varint(field << 3).varint(value as u64)
    }

    pub(super) fn ints(self, field: u64, values: &[i64]) -> Self {
        values.iter().fold(self, |message, &value| message.int(field, value))
    }

    /// Bytes, a string or another message.
    pub(super) fn bytes(self, field: u64, value: impl AsRef<[u8]>) -> Self {
        let mut message = self.varint(field << 3 | 2).varint(value.as_ref().len() as u64);
        message.0.extend(value.as_ref());
        message
    }

    pub(super) fn each(self, field: u64, values: impl IntoIterator<Item = impl AsRef<[u8]>>) -> Self {
        values.into_iter().fold(self, |message, value| message.bytes(field, value))
    }
}

impl AsRef<[u8]> for Message {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fields_have_their_wire_form() {
        assert_eq!(
            Message::default().int(1, 300).bytes(20, "ab").0,
            [0x08, 0xac, 0x02, 0xa2, 0x01, 2, b'a', b'b']
        );
        assert_eq!(Message::default().int(1, -1).0, [&[0x08][..], &[0xff; 9], &[0x01]].concat());
    }
}
