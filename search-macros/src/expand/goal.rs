//! The code that builds a goal and wishes when `new` runs.
//!
//! A quantifier becomes a Rust loop over the objects, so the Rust in its body can use its
//! variables.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{quote, quote_spanned};

use super::operands::{
    self, builder, call_builder, in_parts, loop_guard, mention, rust_argument, verbatim,
};
use crate::check::lower;
use crate::names;
use crate::report::Report;
use crate::syntax::tree::{
    Binder, Expr, Extent, Kind, Preference, Quantifier, Sign, builtin_arity, unary,
};

pub struct Goal<'a> {
    report: &'a mut Report,
    /// The variables in scope, innermost last. Any other name in lower case is state.
    locals: Vec<(String, Local)>,
}

#[derive(Clone)]
enum Local {
    Rust,
    /// A quantified variable, with its object type.
    Object(Ident),
    Integer,
}

/// The variable that collects the parts of a conjunction, a disjunction or a sum.
fn parts() -> Ident {
    Ident::new("parts", Span::mixed_site())
}

fn collect(collector: &TokenStream, statements: &TokenStream) -> TokenStream {
    let parts = parts();
    quote!({ let mut #parts = __search::#collector; #statements #parts.finish() })
}

/// Adds a part, without running its Rust if an earlier part has settled the answer.
fn push(part: &TokenStream) -> TokenStream {
    let parts = parts();
    quote!(if #parts.is_open() { #parts.push(#part); })
}

impl<'a> Goal<'a> {
    pub fn new(params: &[String], report: &'a mut Report) -> Self {
        Self {
            report,
            locals: params
                .iter()
                .map(|name| (name.clone(), Local::Rust))
                .collect(),
        }
    }

    pub fn conjunction(&mut self, parts: &[Expr]) -> TokenStream {
        collect(&quote!(Junction::all()), &self.statements(parts, true))
    }

    /// The statement that hands the metric to the builder.
    pub fn metric(&mut self, direction: &Ident, number: &Expr) -> TokenStream {
        let is_maximized = direction == "maximize";
        let call = call_builder(
            "metric",
            number.at.start,
            [quote!(#is_maximized), self.operand(number)],
        );
        quote!(#call;)
    }

    /// The statements that hand each wish to the builder.
    pub fn wishes(&mut self, list: &[Preference]) -> TokenStream {
        let statement = |entry: &Preference| match entry {
            Preference::Wish(condition, worth) => {
                let (at, amount) = (worth.at.start, rust_argument(worth));
                let worth = quote_spanned!(at=> __search::worth::<__domain::Cost, _>(#amount));
                let call = call_builder("wish", at, [self.condition(condition), worth]);
                quote!(#call;)
            }
            Preference::Control(control) => operands::control(control, |branch| {
                let locals = branch.locals.iter().map(|name| (name.clone(), Local::Rust));
                self.with(locals, |goal| goal.wishes(&branch.body))
            }),
        };
        in_parts(list.iter().map(statement).collect())
    }

    /// `is_open` says that nothing before these can have settled the answer.
    fn statements(&mut self, list: &[Expr], mut is_open: bool) -> TokenStream {
        let statement = |part: &Expr| {
            let was_open = is_open;
            is_open &= part.as_atom().is_some();
            let Kind::Control(control) = &part.kind else {
                let (parts, condition) = (parts(), self.condition(part));
                return if was_open {
                    quote!(#parts.push(#condition);)
                } else {
                    push(&condition)
                };
            };
            operands::control(control, |branch| {
                let locals = branch.locals.iter().map(|name| (name.clone(), Local::Rust));
                self.with(locals, |goal| goal.statements(&branch.body, false))
            })
        };
        in_parts(list.iter().map(statement).collect())
    }

    /// Expands something with more of Rust's variables in scope.
    pub(super) fn with_rust<T>(
        &mut self,
        locals: &[String],
        expand: impl FnOnce(&mut Self) -> T,
    ) -> T {
        self.with(
            locals.iter().map(|name| (name.clone(), Local::Rust)),
            expand,
        )
    }

    fn with<T>(
        &mut self,
        locals: impl Iterator<Item = (String, Local)>,
        expand: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let outer = self.locals.len();
        self.locals.extend(locals);
        let expanded = expand(self);
        self.locals.truncate(outer);
        expanded
    }

    fn local(&self, name: &Ident) -> Option<&Local> {
        let text = names::plain(name);
        self.locals
            .iter()
            .rfind(|(local, _)| *local == text)
            .map(|(_, local)| local)
    }

    pub(super) fn condition(&mut self, expr: &Expr) -> TokenStream {
        if let Some((name, args)) = expr.as_atom() {
            let args: Vec<_> = args.iter().map(|arg| self.argument(arg)).collect();
            let fact = mention(expr.bare().at, name, args.into_iter());
            return call_builder("holds", name.span(), [fact]);
        }
        match &expr.bare().kind {
            Kind::Not(inner) => {
                let inner = self.condition(inner);
                quote!(__search::not(#inner))
            }
            Kind::And(parts) => self.conjunction(parts),
            Kind::Due(condition, time) => call_builder(
                "due",
                time.at.start,
                [self.condition(condition), operands::time(time)],
            ),
            Kind::Or(parts) => collect(&quote!(Junction::any()), &self.statements(parts, true)),
            Kind::Compare(sign, left, right) if !self.is_rust(left) || !self.is_rust(right) => {
                self.comparison(*sign, left, right)
            }
            Kind::Quantified(quantifier @ (Quantifier::All | Quantifier::Any), binder, body) => {
                self.quantified(*quantifier, binder, body)
            }
            Kind::Compare(..) | Kind::Truth(_) | Kind::Rust(_) => {
                let truth = verbatim(expr.bare());
                quote!(__search::truth(#truth))
            }
            _ => {
                let help = "compare it with something, as in `… > 0`";
                self.report
                    .help(expr.at, "expected a condition, but this is a number", help);
                quote!(__search::truth(true))
            }
        }
    }

    fn comparison(&mut self, sign: Sign, left: &Expr, right: &Expr) -> TokenStream {
        let builder = builder();
        let relation = match sign.text {
            "<" => quote!(Less),
            "<=" => quote!(AtMost),
            ">" => quote!(Greater),
            ">=" => quote!(AtLeast),
            _ => {
                // Only rustc knows whether the sides are numbers or objects.
                let culprit = if self.is_rust(left) { left } else { right };

                let (left, right) = (self.operand(left), self.operand(right));
                let equal = quote_spanned!(culprit.at.start=> __search::Sides(#left, #right).equal(&#builder));
                return if sign.text == "==" {
                    equal
                } else {
                    quote!(__search::not(#equal))
                };
            }
        };
        call_builder(
            "compare",
            sign.span,
            [
                quote!(__search::Comparison::#relation),
                self.operand(left),
                self.operand(right),
            ],
        )
    }

    /// Whether an operand plainly reads neither state nor a quantified variable.
    fn is_rust(&self, expr: &Expr) -> bool {
        match &expr.kind {
            Kind::Name(name) => self.local(name).map_or_else(
                || names::is_capitalized(name),
                |local| matches!(local, Local::Rust),
            ),
            Kind::Integer(..) | Kind::Truth(_) | Kind::Rust(_) => true,
            // A tuple.
            Kind::Parenthesized(_, inner) if matches!(inner.kind, Kind::And(_)) => true,
            Kind::Parenthesized(_, inner) | Kind::Negated(inner) => self.is_rust(inner),
            Kind::Arithmetic(_, left, right) => self.is_rust(left) && self.is_rust(right),
            _ => false,
        }
    }

    /// A number or an object.
    fn operand(&mut self, expr: &Expr) -> TokenStream {
        if self.is_rust(expr) {
            return rust_argument(expr);
        }
        let arithmetic = |operation: &str, left, right| {
            let operation = Ident::new(operation, Span::call_site());
            call_builder(
                "arithmetic",
                expr.at.start,
                [quote!(__search::Arithmetic::#operation), left, right],
            )
        };
        match &expr.bare().kind {
            Kind::Name(name) => match (self.local(name), names::rust(name)) {
                (Some(Local::Object(ty)), name) => {
                    quote_spanned!(name.span()=> __domain::object_types::#ty.mention(#name))
                }
                (Some(_), name) => quote_spanned!(name.span()=> *#name),
                (None, _) => self.call(expr, name, &[], &quote!(state)),
            },
            Kind::Call(name, args) => match (builtin_arity(name), &args[..]) {
                (Some(1), [inner]) => call_builder("abs", name.span(), [self.operand(inner)]),
                (Some(2), [left, right]) => arithmetic(
                    if name == "min" { "Min" } else { "Max" },
                    self.operand(left),
                    self.operand(right),
                ),
                _ => self.call(expr.bare(), name, args, &quote!(state)),
            },
            Kind::Negated(inner) => arithmetic("Subtract", quote!(0), self.operand(inner)),
            Kind::Arithmetic(sign, left, right) => {
                let operation = format!("{:?}", lower::arithmetic(sign.text));
                arithmetic(&operation, self.operand(left), self.operand(right))
            }
            Kind::Quantified(quantifier @ (Quantifier::Count | Quantifier::Sum), binder, body) => {
                self.quantified(*quantifier, binder, body)
            }
            _ => {
                self.report.error(
                    expr.at,
                    "expected a number or an object, but this is a condition",
                );
                quote!(0)
            }
        }
    }

    /// An argument of a state: Rust, or the value of an object-valued state.
    pub(super) fn argument(&mut self, expr: &Expr) -> TokenStream {
        match &expr.kind {
            _ if expr.is_arithmetic() && !matches!(expr.kind, Kind::Call(..)) => self.operand(expr),
            Kind::Name(name) if self.local(name).is_none() && !names::is_capitalized(name) => {
                self.call(expr, name, &[], &quote!(state))
            }
            Kind::Call(name, args) => self.call(expr, name, args, &quote!(object_state)),
            _ => rust_argument(expr),
        }
    }

    /// A call of the state `name` if the module `states` has it, and otherwise of a Rust function.
    fn call(
        &mut self,
        expr: &Expr,
        name: &Ident,
        args: &[Expr],
        states: &TokenStream,
    ) -> TokenStream {
        let is_local = self.local(name).is_some();
        if is_local && args.is_empty() {
            return mention(expr.at, name, std::iter::empty());
        }
        let takes_number = unary(name).is_some();
        let argument = |arg: &Expr| match arg.bare().kind {
            Kind::Call(..) if takes_number => self.operand(arg),
            _ => self.argument(arg),
        };
        let args: Vec<_> = args.iter().map(argument).collect();
        let (name, args) = (
            names::rust(name),
            quote_spanned!(expr.at.end=> (#(#args),*)),
        );
        if is_local {
            return quote!(#name #args);
        }
        let import = quote!(use __domain::#states::*;);
        quote_spanned!(name.span()=> ({ #import #name }) #args)
    }

    fn quantified(&mut self, quantifier: Quantifier, binder: &Binder, body: &Expr) -> TokenStream {
        let locals = binder.variables.iter().map(|variable| {
            let local = if let Extent::Type(ty) = &variable.extent {
                Local::Object(names::rust(ty))
            } else {
                Local::Integer
            };
            (names::plain(&variable.name), local)
        });
        let (collector, mut statement) = self.with(locals, |goal| {
            goal.quantified_body(quantifier, binder.filter.as_deref(), body)
        });
        let (builder, guard) = (builder(), loop_guard());
        for variable in binder.variables.iter().rev() {
            let (extent, all) = match &variable.extent {
                Extent::Type(ty) => {
                    let converter = quote_spanned!(ty.span()=> __domain::object_types::#ty);
                    (converter.clone(), quote!(#builder.objects(#converter)))
                }
                Extent::Integers { first, count, .. } => (
                    quote!(__search::Range(#first, #count)),
                    quote!(__search::integers(#first, #count)),
                ),
                Extent::Broken(error) => {
                    self.report.push(error.clone());
                    return if matches!(quantifier, Quantifier::All | Quantifier::Any) {
                        quote!(__search::truth(true))
                    } else {
                        quote!(0)
                    };
                }
            };
            let values = variable.candidates.as_ref().map_or(all, |code| {
                let (offer, values) = (
                    super::given::offer(&extent, code),
                    Ident::new("values", code.span()),
                );
                quote!(#offer.#values(&#builder))
            });
            let name = names::rust(&variable.name);
            statement = quote!(for ref #name in #values { #guard #statement });
        }
        collect(&collector, &statement)
    }

    /// What collects the parts, and the statement that adds the part for one binding.
    fn quantified_body(
        &mut self,
        quantifier: Quantifier,
        filter: Option<&Expr>,
        body: &Expr,
    ) -> (TokenStream, TokenStream) {
        let filter = filter.map(|filter| self.condition(filter));
        let (all, any) = (quote!(Junction::all()), quote!(Junction::any()));
        let guarded =
            |collector: &TokenStream, guard: Option<TokenStream>, body: TokenStream| match guard {
                Some(guard) => collect(
                    collector,
                    &[push(&guard), push(&body)].into_iter().collect(),
                ),
                None => body,
            };
        let (filter, term) = match quantifier {
            Quantifier::All => {
                let exempt = filter.map(|filter| quote!(__search::not(#filter)));
                let condition = self.condition(body);
                let part = match exempt {
                    Some(exempt) if body.has_deadline() => {
                        call_builder("unless", body.at.start, [exempt, quote!(|| #condition)])
                    }
                    _ => guarded(&any, exempt, condition),
                };
                return (all, push(&part));
            }
            Quantifier::Any => return (any, push(&guarded(&all, filter, self.condition(body)))),
            Quantifier::Count => (guarded(&all, filter, self.condition(body)), quote!(1)),
            Quantifier::Sum => (
                filter.unwrap_or_else(|| quote!(__search::truth(true))),
                self.operand(body),
            ),
        };
        let (parts, term) = (parts(), call_builder("term", body.at.start, [term]));
        (
            quote!(Total::default()),
            quote!(#parts.push(#filter, || #term);),
        )
    }
}
