//! Rewrites a source file so that it holds all its mutants at once, each behind the switch.
//! Every line keeps its number.

use std::ops::Range;
use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::{Attribute, BinOp, Block, Expr, ExprBinary, Lit, Signature, Stmt};

/// Functions with these words in their names deal with warnings or memory, and not with rules.
const NO_RULES: [&str; 4] = ["warn", "trim", "reserve", "compact"];

pub struct Mutant {
    /// The file, the function, the code and what becomes of it. No other mutant has the same name.
    pub name: String,
    pub line: usize,
}

/// Gives the new text, and adds its mutants to the list. A mutant's id is its place in the list.
pub fn plant(file: &str, source: &str, mutants: &mut Vec<Mutant>) -> String {
    let (function, text) = (String::new(), String::new());
    let mut planter = Planter { file, source, mutants, function, text, copied: 0 };
    planter.visit_file(&syn::parse_file(source).expect("valid Rust"));
    planter.write_at(source.len(), "");
    planter.text
}

struct Planter<'a> {
    file: &'a str,
    source: &'a str,
    mutants: &'a mut Vec<Mutant>,
    function: String,
    text: String,
    /// How many bytes of the source have been dealt with.
    copied: usize,
}

fn bytes(code: &impl Spanned) -> Range<usize> {
    code.span().byte_range()
}

fn is_conditional(attributes: &[Attribute]) -> bool {
    attributes.iter().any(|attribute| attribute.path().is_ident("cfg"))
}

fn is_comparison(op: &BinOp) -> bool {
    use BinOp::{Eq, Ge, Gt, Le, Lt, Ne};
    matches!(op, Eq(_) | Ne(_) | Lt(_) | Le(_) | Gt(_) | Ge(_))
}

/// Whether a statement may be left out without leaving a variable unset.
fn is_optional(statement: &Expr) -> bool {
    match statement {
        Expr::Assign(assignment) => !matches!(*assignment.left, Expr::Path(_)),
        Expr::Binary(_) | Expr::Call(_) | Expr::MethodCall(_) | Expr::Try(_) => true,
        _ => false,
    }
}

impl Planter<'_> {
    fn write_at(&mut self, position: usize, text: &str) {
        self.text += &self.source[self.copied..position];
        self.text += text;
        self.copied = position;
    }

    /// Lists a mutant and gives its id, unless the code is no rule.
    fn list(&mut self, code: &impl Spanned, change: &str) -> Option<usize> {
        let text = &self.source[bytes(code)];
        let is_no_rule = NO_RULES.iter().any(|word| self.function.contains(word));
        if is_no_rule || text.contains("warn") || text.contains("Trap::") {
            return None;
        }
        let words = text.split_whitespace().collect::<Vec<_>>().join(" ");
        let first = format!("{} {}: `{words:.70}` {change}", self.file, self.function);
        let twins = self.mutants.iter().filter(|other| other.name.starts_with(&first)).count();
        let name = if twins == 0 { first } else { format!("{first} #{}", twins + 1) };
        self.mutants.push(Mutant { name, line: code.span().start().line });
        Some(self.mutants.len() - 1)
    }

    /// Plants a mutant that gives another value in place of an expression's own.
    fn replace(&mut self, code: &Expr, wrong: &str, inside: impl FnOnce(&mut Self)) {
        let Some(id) = self.list(code, &format!("is {wrong}")) else { return inside(self) };
        self.write_at(bytes(code).start, &format!("crate::switch::either({id}, "));
        inside(self);
        self.write_at(bytes(code).end, &format!(", {wrong})"));
    }

    fn condition(&mut self, code: &Expr) {
        match code {
            Expr::Paren(inner) => self.condition(&inner.expr),
            Expr::Binary(ExprBinary { op: BinOp::And(_) | BinOp::Or(_), left, right, .. }) => {
                self.condition(left);
                self.condition(right);
            }
            Expr::Let(_) => visit::visit_expr(self, code),
            _ => self.replace(code, "true", |planter| {
                planter.replace(code, "false", |planter| match code {
                    Expr::Binary(binary) => planter.operator(binary),
                    _ => visit::visit_expr(planter, code),
                });
            }),
        }
    }

    /// Moves the boundary of a comparison, or swaps an arithmetic operator for another.
    fn operator(&mut self, code: &ExprBinary) {
        let right = &self.source[bytes(&code.op)];
        let swaps = [("<", "<="), (">", ">="), ("+", "-"), ("*", "/")];
        let other = swaps.iter().flat_map(|&(a, b)| [(a, b), (b, a)]).find(|swap| swap.0 == right);
        let planted =
            other.and_then(|(_, wrong)| Some((self.list(code, &format!("has {wrong}"))?, wrong)));
        let Some((id, wrong)) = planted else { return visit::visit_expr_binary(self, code) };
        let (borrow, choice) = if is_comparison(&code.op) {
            ("&", format!("crate::switch::either({id}, l {right} r, l {wrong} r)"))
        } else {
            ("", format!("if crate::switch::is_on({id}) {{ l {wrong} r }} else {{ l {right} r }}"))
        };
        self.write_at(bytes(code).start, &format!("(match ({borrow}("));
        self.visit_expr(&code.left);
        self.write_at(bytes(&code.op).start, &format!("), {borrow}("));
        self.copied = bytes(&code.op).end;
        self.visit_expr(&code.right);
        self.write_at(bytes(code).end, &format!(")) {{ (l, r) => {choice} }})"));
    }

    /// Plants a mutant in which `min`, `max` or `clamp` does nothing.
    fn bound(&mut self, call: &syn::ExprMethodCall) {
        let Some(id) = self.list(call, "is unbounded") else {
            return visit::visit_expr_method_call(self, call);
        };
        self.write_at(bytes(call).start, "(match ");
        self.visit_expr(&call.receiver);
        self.write_at(
            bytes(&call.dot_token).start,
            &format!(" {{ v_ => crate::switch::either({id}, v_"),
        );
        call.args.iter().for_each(|argument| self.visit_expr(argument));
        self.write_at(bytes(call).end, ", v_) })");
    }

    /// Code that exists only for the tests gets no mutants, and a constant function cannot ask.
    fn function(&mut self, attributes: &[Attribute], signature: &Signature, body: &Block) {
        self.function = signature.ident.to_string();
        if !is_conditional(attributes) && signature.constness.is_none() {
            self.visit_block(body);
        }
    }
}

impl Visit<'_> for Planter<'_> {
    fn visit_item(&mut self, item: &syn::Item) {
        match item {
            syn::Item::Fn(function) => {
                self.function(&function.attrs, &function.sig, &function.block)
            }
            syn::Item::Impl(block) if !is_conditional(&block.attrs) => {
                for item in &block.items {
                    if let syn::ImplItem::Fn(function) = item {
                        self.function(&function.attrs, &function.sig, &function.block);
                    }
                }
            }
            _ => {}
        }
    }

    fn visit_generic_argument(&mut self, _: &syn::GenericArgument) {}

    fn visit_type(&mut self, _: &syn::Type) {}

    fn visit_stmt(&mut self, statement: &Stmt) {
        if let Stmt::Expr(code, Some(_)) = statement
            && is_optional(code)
            && let Some(id) = self.list(code, "is left out")
        {
            self.write_at(bytes(code).start, &format!("if !crate::switch::is_on({id}) {{ "));
            self.visit_expr(code);
            self.write_at(bytes(statement).end, " }");
        } else {
            visit::visit_stmt(self, statement);
        }
    }

    fn visit_arm(&mut self, arm: &syn::Arm) {
        if let Some((_, guard)) = &arm.guard {
            self.condition(guard);
        }
        self.visit_expr(&arm.body);
    }

    fn visit_expr(&mut self, code: &Expr) {
        match code {
            Expr::If(branch) => {
                self.condition(&branch.cond);
                self.visit_block(&branch.then_branch);
                branch.else_branch.iter().for_each(|(_, other)| self.visit_expr(other));
            }
            Expr::While(repetition) => {
                self.condition(&repetition.cond);
                self.visit_block(&repetition.body);
            }
            Expr::Binary(ExprBinary { op: BinOp::And(_) | BinOp::Or(_), .. }) => {
                self.condition(code)
            }
            Expr::Binary(binary) if is_comparison(&binary.op) => self.condition(code),
            Expr::Binary(binary) => self.operator(binary),
            Expr::MethodCall(call)
                if !call.args.is_empty()
                    && ["min", "max", "clamp"].iter().any(|name| call.method == name) =>
            {
                self.bound(call);
            }
            Expr::Lit(syn::ExprLit { lit: Lit::Bool(flag), .. }) => {
                self.replace(code, &(!flag.value).to_string(), |_| ());
            }
            Expr::Const(_) => {}
            _ => visit::visit_expr(self, code),
        }
    }
}
