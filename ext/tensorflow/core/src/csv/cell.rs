//! What the text of one cell is.

use std::borrow::Cow;

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Kind {
    /// Empty, or a text that the user calls missing.
    Missing,
    /// A text such as NA, which is a gap among numbers and a word among words.
    Gap,
    Bool,
    Integer,
    /// An integer that a float32 would round.
    LongInteger,
    /// Digits that an int64 would change: they start with a zero, are too many, or follow a phone
    /// number's plus.
    Code,
    /// A number with a decimal point, or with a decimal comma.
    Point,
    Comma,
    /// The same where the mark may also group thousands, as in 1.234 and 1,234.
    PointOrGroup,
    CommaOrGroup,
    /// A float without a mark: 1e5 or inf.
    Float,
    /// A number for people to read: 12%, $5 or 1,234.5.
    Formatted,
    Text,
}

/// The names that Ruby knows the kinds by, in their order.
pub const KIND_NAMES: [&str; 13] = [
    "missing",
    "gap",
    "bool",
    "integer",
    "long_integer",
    "code",
    "point",
    "comma",
    "point_or_group",
    "comma_or_group",
    "float",
    "formatted",
    "text",
];

/// How a file writes its values.
pub struct Notation {
    pub thousands: Option<String>,
    pub missing: Vec<String>,
    pub gaps: Vec<String>,
}

impl Notation {
    pub fn is_missing(&self, cell: &[u8]) -> bool {
        cell.is_empty() || self.missing.iter().any(|text| text.as_bytes() == cell)
    }

    /// The cell's kind, and its text without spaces around it or marks between thousands.
    pub fn read<'a>(&self, cell: &'a [u8]) -> (Kind, Cow<'a, [u8]>) {
        let cell = cell.trim_ascii();
        if self.is_missing(cell) {
            return (Kind::Missing, cell.into());
        }
        let plain = self.ungrouped(cell).map_or(cell.into(), Cow::Owned);
        let kind = number_kind(&plain).unwrap_or_else(|| self.word_kind(cell));
        (kind, plain)
    }

    fn word_kind(&self, cell: &[u8]) -> Kind {
        let is = |word: &str| cell.eq_ignore_ascii_case(word.as_bytes());
        if is("true") || is("false") {
            Kind::Bool
        } else if self.gaps.iter().any(|gap| is(gap)) {
            Kind::Gap
        } else if is_formatted(cell) {
            Kind::Formatted
        } else {
            Kind::Text
        }
    }

    /// None unless the marks stand between groups of three digits.
    fn ungrouped(&self, cell: &[u8]) -> Option<Vec<u8>> {
        let mark = self.thousands.as_ref()?.as_bytes();
        let (first, mut rest) = split_digits(unsigned(cell));
        let mut plain = cell[..cell.len() - rest.len()].to_vec();
        while let Some(after) = rest.strip_prefix(mark) {
            let (group, after) = split_digits(after);
            if group.len() != 3 {
                return None;
            }
            plain.extend_from_slice(group);
            rest = after;
        }
        plain.extend_from_slice(rest);
        may_lead_groups(first).then_some(plain)
    }
}

pub fn parse<T: std::str::FromStr>(text: &[u8]) -> Option<T> {
    std::str::from_utf8(text).ok()?.parse().ok()
}

fn number_kind(text: &[u8]) -> Option<Kind> {
    let (whole, rest) = split_digits(unsigned(text));
    match rest {
        [] if whole.is_empty() => None,
        [] => Some(integer_kind(text, whole)),
        [mark @ (b'.' | b','), rest @ ..] => {
            let (fraction, rest) = split_digits(rest);
            if whole.len() + fraction.len() == 0 || !(rest.is_empty() || is_exponent(rest)) {
                return None;
            }
            let may_group = may_lead_groups(whole) && fraction.len() == 3 && rest.is_empty();
            Some(match (mark, may_group) {
                (b'.', false) => Kind::Point,
                (b'.', true) => Kind::PointOrGroup,
                (_, false) => Kind::Comma,
                (_, true) => Kind::CommaOrGroup,
            })
        }
        _ if whole.is_empty() => {
            let is = |word: &[u8]| rest.eq_ignore_ascii_case(word);
            (is(b"inf") || is(b"infinity")).then_some(Kind::Float)
        }
        _ => is_exponent(rest).then_some(Kind::Float),
    }
}

fn integer_kind(text: &[u8], digits: &[u8]) -> Kind {
    const SHORTEST_PHONE_NUMBER: usize = 7;
    match digits {
        [b'0', _, ..] => Kind::Code,
        _ if text.starts_with(b"+") && digits.len() >= SHORTEST_PHONE_NUMBER => Kind::Code,
        _ if digits.len() < 8 => Kind::Integer,
        _ => match parse::<i64>(text) {
            Some(number) if number as f32 as i128 == number.into() => Kind::Integer,
            Some(_) => Kind::LongInteger,
            None => Kind::Code,
        },
    }
}

/// Digits with a currency, a percent sign, brackets or a typeset minus, or in groups of three.
fn is_formatted(cell: &[u8]) -> bool {
    if cell.iter().any(u8::is_ascii_alphabetic) {
        return false;
    }
    let text = String::from_utf8_lossy(cell);
    let number = text.trim_matches(|c: char| c.is_whitespace() || "$€£¥₹%()+-−".contains(c));
    let groups = Vec::from_iter(number.split(|c: char| c.is_whitespace() || ".,'’".contains(c)));
    let all_digits = |group: &&str| !group.is_empty() && group.bytes().all(|b| b.is_ascii_digit());
    groups.iter().all(all_digits)
        && match &groups[..] {
            [first, middle @ .., last] if !middle.is_empty() => {
                // An IP address has one kind of mark, and may end in a short group.
                let mixed = number.contains(|c: char| !c.is_ascii_digit() && c != '.');
                may_lead_groups(first.as_bytes())
                    && middle.iter().all(|group| group.len() == 3)
                    && (mixed || last.len() == 3)
            }
            [_, last] => last.len() == 3 || number.contains(['.', ',']),
            _ => true,
        }
}

fn is_exponent(text: &[u8]) -> bool {
    let [b'e' | b'E', power @ ..] = text else {
        return false;
    };
    matches!(split_digits(unsigned(power)), ([_, ..], []))
}

fn may_lead_groups(digits: &[u8]) -> bool {
    (1..=3).contains(&digits.len()) && digits[0] != b'0'
}

fn unsigned(text: &[u8]) -> &[u8] {
    match text {
        [b'+' | b'-', rest @ ..] => rest,
        _ => text,
    }
}

fn split_digits(text: &[u8]) -> (&[u8], &[u8]) {
    text.split_at(text.iter().take_while(|byte| byte.is_ascii_digit()).count())
}
