//! Reads the modules, imports and paths in one file. Working on tokens, it sees into macros too.

use std::iter::Peekable;

use proc_macro2::token_stream::IntoIter;
use proc_macro2::{Delimiter, Spacing, TokenStream, TokenTree};

/// The segments of a path. The last is `*` in a glob.
pub type Segments = Vec<String>;

type Tokens = Peekable<IntoIter>;

/// What a file names, outside its tests and its comments.
#[derive(Default)]
pub struct Names {
    /// The modules that it declares and that have files of their own.
    pub children: Vec<String>,
    /// What each `use` brings in, and under which name.
    pub imports: Vec<(String, Segments)>,
    /// The paths in its code and in its private `use`s. To re-export an item is not to use it.
    pub uses: Vec<Segments>,
}

impl Names {
    pub fn of(source: &str) -> Self {
        let mut names = Self::default();
        names.read(source.parse().unwrap());
        names
    }

    fn read(&mut self, stream: TokenStream) {
        let mut tokens = stream.into_iter().peekable();
        let mut public = false;
        while let Some(token) = tokens.peek().cloned() {
            if let TokenTree::Ident(word) = &token
                && !["pub", "use", "mod"].iter().any(|keyword| word == keyword)
            {
                public = false;
                self.uses.extend(paths(&mut tokens, Vec::new()).into_iter().map(|(_, path)| path));
                continue;
            }
            tokens.next();
            match token {
                TokenTree::Ident(word) if word == "pub" => public = true,
                TokenTree::Ident(word) if word == "mod" => self.module(&mut tokens),
                TokenTree::Ident(_) => self.import(&mut tokens, std::mem::take(&mut public)),
                TokenTree::Group(group) if is_for_tests(&group.to_string()) => skip_item(&mut tokens),
                TokenTree::Group(group) => self.read(group.stream()),
                // A field or a method is no path, but the end of a range may be.
                TokenTree::Punct(mark) if mark.as_char() == '.' && mark.spacing() == Spacing::Joint => {
                    tokens.next();
                }
                TokenTree::Punct(mark) if mark.as_char() == '.' => {
                    tokens.next_if(|token| matches!(token, TokenTree::Ident(_)));
                }
                _ => {}
            }
        }
    }

    fn import(&mut self, tokens: &mut Tokens, public: bool) {
        let imports = paths(tokens, Vec::new());
        if !public {
            self.uses.extend(imports.iter().map(|(_, path)| path.clone()));
        }
        self.imports.extend(imports);
    }

    fn module(&mut self, tokens: &mut Tokens) {
        let name = tokens.next().unwrap().to_string();
        let Some(TokenTree::Group(body)) = tokens.next() else { return self.children.push(name) };
        // In an inline module, `super` is this file.
        let mut inner = Self::default();
        inner.read(body.stream());
        for mut path in inner.uses {
            if path[0] == "super" {
                path[0] = "self".into();
            }
            self.uses.push(path);
        }
    }
}

fn is_for_tests(attribute: &str) -> bool {
    let attribute = attribute.replace(' ', "");
    attribute == "[cfg(test)]" || attribute.starts_with("[cfg(all(test,")
}

fn skip_item(tokens: &mut Tokens) {
    tokens.find(|token| match token {
        TokenTree::Group(group) => group.delimiter() == Delimiter::Brace,
        other => other.to_string() == ";",
    });
}

fn take(tokens: &mut Tokens, text: &str) -> bool {
    tokens.next_if(|token| !matches!(token, TokenTree::Group(_)) && token.to_string() == text).is_some()
}

/// The path or the tree of paths that is next, each with the name that it would be imported under.
fn paths(tokens: &mut Tokens, mut path: Segments) -> Vec<(String, Segments)> {
    loop {
        let is_segment = |token: &TokenTree| match token {
            TokenTree::Group(group) => group.delimiter() == Delimiter::Brace,
            TokenTree::Punct(mark) => mark.as_char() == '*',
            other => matches!(other, TokenTree::Ident(_)),
        };
        match tokens.next_if(is_segment) {
            Some(TokenTree::Group(group)) => return branches(group.stream(), &path),
            Some(segment) if segment.to_string() == "self" && !path.is_empty() => {}
            Some(segment) => path.push(segment.to_string()),
            None => break,
        }
        if !(take(tokens, ":") && take(tokens, ":")) {
            break;
        }
    }
    let alias = take(tokens, "as").then(|| tokens.peek().map(TokenTree::to_string)).flatten();
    Vec::from_iter(path.last().cloned().map(|last| (alias.unwrap_or(last), path)))
}

fn branches(list: TokenStream, stem: &Segments) -> Vec<(String, Segments)> {
    let (mut tokens, mut all) = (list.into_iter().peekable(), Vec::new());
    while tokens.peek().is_some() {
        all.extend(paths(&mut tokens, stem.clone()));
        tokens.find(|token| token.to_string() == ",");
    }
    all
}
