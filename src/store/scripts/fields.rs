//! The JSON object that a script takes. Durations and times are milliseconds, and longer numbers are strings.

use std::time::Duration;

use serde::Serialize;

/// Written as it grows, since a run would notice the time that a `serde_json::Value` takes.
#[derive(Default)]
pub struct Fields(Vec<u8>);

impl Fields {
    /// Leaves out a null, which in Lua is true, and a false, which the scripts would store.
    pub fn with(mut self, name: &str, value: &(impl Serialize + ?Sized)) -> Self {
        let start = self.0.len();
        self.0.push(if start == 0 { b'{' } else { b',' });
        ["\"", name, "\":"].iter().for_each(|part| self.0.extend_from_slice(part.as_bytes()));
        serde_json::to_writer(&mut self.0, value).expect("all keys are strings");
        if self.0.ends_with(b":null") || self.0.ends_with(b":false") {
            self.0.truncate(start);
        }
        self
    }

    pub fn with_digits(self, name: &str, number: impl Into<Option<u64>>) -> Self {
        self.with(name, &number.into().map(|number| number.to_string()))
    }

    pub fn with_time(self, name: &str, time: impl Into<Option<Duration>>) -> Self {
        self.with(name, &time.into().map(|time| time.as_millis() as u64))
    }

    pub fn into_text(mut self) -> String {
        self.0.extend_from_slice(if self.0.is_empty() { b"{}" } else { b"}" });
        String::from_utf8(self.0).expect("JSON is UTF-8")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_is_absent_is_left_out() {
        let absent = || Fields::default().with("none", &None::<u8>).with("no", &false);
        assert_eq!(absent().into_text(), "{}");
        let text = absent().with("text", ":null").with("inner", &[None::<u8>]).with("no", &false).into_text();
        assert_eq!(text, r#"{"text":":null","inner":[null]}"#);
    }
}
