#include "query/normal_form.h"

#include <algorithm>

namespace motelens {
namespace {

constexpr std::size_t mostClauses = 16;

Op opposite(Op comparison) {
    constexpr std::array opposites{Op::GreaterOrEqual, Op::Greater, Op::LessOrEqual, Op::Less, Op::NotEqual, Op::Equal};
    return opposites.at(raw(comparison) - raw(Op::Less));
}

/// De Morgan's laws and the opposite comparisons hold for NULL too. Nested ANDs, and nested ORs, become one.
Expr pushNot(const Expr& expr, bool negate) {
    if (expr.op == Op::Not)
        return pushNot(expr.args[0], !negate);
    if (expr.op == Op::And || expr.op == Op::Or) {
        Expr result{.op = (expr.op == Op::And) == negate ? Op::Or : Op::And, .span = expr.span};
        for (const Expr& arg : expr.args) {
            Expr term = pushNot(arg, negate);
            if (term.op == result.op)
                std::ranges::move(term.args, std::back_inserter(result.args));
            else
                result.args.push_back(std::move(term));
        }
        return result;
    }
    if (negate && !expr.isComparison())
        return Expr::apply(Op::Not, {expr});
    Expr result = expr;
    result.op = negate ? opposite(expr.op) : expr.op;
    return result;
}

using Clause = std::vector<const Expr*>;

std::vector<Clause> clausesOf(const Expr& expr) {
    std::vector<Clause> clauses;
    if (expr.op == Op::And) {
        for (const Expr& term : expr.args)
            std::ranges::move(clausesOf(term), std::back_inserter(clauses));
        return clauses;
    }
    // Expanding an OR can only reveal a selection if it reads both sides.
    if (expr.op != Op::Or || !expr.sides().both())
        return {{&expr}};
    clauses.emplace_back();
    for (const Expr& term : expr.args) {
        const std::vector<Clause> choices = term.op == Op::And ? clausesOf(term) : std::vector<Clause>{{&term}};
        if (clauses.size() * choices.size() > mostClauses)
            return {{&expr}};
        std::vector<Clause> product;
        for (const Clause& clause : clauses) {
            for (const Clause& choice : choices)
                std::ranges::copy(choice, std::back_inserter(product.emplace_back(clause)));
        }
        clauses = std::move(product);
    }
    return clauses;
}

} // namespace

std::vector<Expr> conjunctiveNormalForm(const Expr& condition) {
    const Expr pushed = pushNot(condition, false);
    std::vector<Expr> conjuncts;
    for (const Clause& clause : clausesOf(pushed)) {
        std::vector<Expr> terms;
        for (const Expr* term : clause) {
            if (std::ranges::find(terms, *term) == terms.end())
                terms.push_back(*term);
        }
        Expr conjunct = terms.size() == 1 ? std::move(terms.front()) : Expr::apply(Op::Or, std::move(terms));
        if (std::ranges::find(conjuncts, conjunct) == conjuncts.end())
            conjuncts.push_back(std::move(conjunct));
    }
    return conjuncts;
}

} // namespace motelens
