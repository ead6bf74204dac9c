//! Rules that mark the paths whose changes a person must approve.

use ignore::Match;
use ignore::gitignore::{Gitignore, GitignoreBuilder};

/// Schema, money, auth and policy, less the tests, documents and pictures that are named after them.
#[rustfmt::skip]
pub const RISKY_PATHS: &[&str] = &[
    // Schema
    "migrations/", "migration/", "**/db/migrate/", "**/alembic/versions/", "**/db/changelog/", "**/drizzle/*.sql",
    "schema.sql", "*.schema.sql", "structure.sql", "**/db/schema.*", "**/db/schema/", "*.prisma",
    // Money
    "billing/", "payment/", "payments/", "payouts/", "refunds/", "invoices/", "invoicing/", "stripe/",
    "billing.*", "billing[-_]*", "*[-_.]billing.*", "payment.*", "payments.*", "payment[-_]*", "payments[-_]*",
    "*[-_.]payment.*", "*[-_.]payments.*", "PaymentService.*", "PaymentController.*", "BillingService.*",
    "payout.*", "payouts.*", "refund.*", "refunds.*", "invoice.*", "invoices.*", "stripe.*", "stripe[-_]*",
    // Auth
    "auth/", "authn/", "authz/", "authentication/", "authorization/", "oauth/", "oauth2/", "oidc/", "saml/", "sso/",
    "auth.*", "auth[-_]*", "*[-_.]auth.*", "authn.*", "authz.*", "authentication*", "authorization*", "oauth*",
    "AuthService.*", "AuthController.*", "AuthMiddleware.*", "AuthProvider.*", "AuthGuard.*", "SecurityConfig*",
    "jwt.*", "jwt[-_]*", "password.*", "passwords.*", "csrf.*",
    // Policy
    "policies/", "policy/", "permissions/", "rbac/", "iam/", "permissions.*", "rbac.*", "acl.*", "*.rego", "*.cedar",
    "firestore.rules", "storage.rules", "CODEOWNERS",
    // Look-alikes
    "!test/", "!tests/", "!__tests__/", "!spec/", "!e2e/", "!testdata/", "!fixtures/", "!__fixtures__/",
    "!__mocks__/", "!__snapshots__/", "!*.test.*", "!*.spec.*", "!*_test.*", "!*_tests.*", "!*_spec.*", "!test_*",
    "!tests.*", "!*.snap", "!*.stories.*", "!doc/", "!docs/", "!examples/", "!locale/", "!locales/",
    "!*.md", "!*.mdx", "!*.rst", "!*.adoc", "!*.css", "!*.scss", "!*.svg", "!*.png", "!*.jpg", "!*.gif", "!*.webp",
];

/// What a forge runs with the project's secrets. These are T3 where an agent has had a hand in the change.
pub const CI_PATHS: &[&str] = &["**/.github/workflows/", ".gitlab-ci.yml"];

/// Patterns as in `.gitignore`, matched without regard to case. Later ones win, and `!` exempts.
///
/// Unlike git, a later pattern wins whether it names the file or a directory above it, so `!tests/` exempts
/// `tests/auth.py` from an earlier `auth.*`.
#[derive(Clone, Debug)]
pub struct PathRules {
    patterns: Vec<String>,
    matcher: Gitignore,
}

impl PathRules {
    pub fn new(patterns: &[String]) -> Result<Self, String> {
        let mut builder = GitignoreBuilder::new(".");
        builder.case_insensitive(true).map_err(|error| error.to_string())?;
        builder.allow_unclosed_class(false);
        for pattern in patterns {
            builder.add_line(None, pattern).map_err(|error| format!("`{pattern}` is no pattern: {error}"))?;
        }
        let matcher = builder.build().map_err(|error| error.to_string())?;
        Ok(Self { patterns: patterns.to_vec(), matcher })
    }

    /// The pattern that marks the path.
    pub fn matching(&self, path: &str) -> Option<&str> {
        let directories =
            crate::paths::ancestors(path).map(|directory| self.matcher.matched(directory, true));
        let matches = directories.chain([self.matcher.matched(path, false)]);
        let place = |found: &Match<&ignore::gitignore::Glob>| {
            let original = found.inner()?.original().trim_end();
            self.patterns.iter().rposition(|pattern| pattern.trim_end() == original)
        };
        let last = matches.max_by_key(place).filter(Match::is_ignore)?;
        Some(&self.patterns[place(&last)?])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rules(patterns: &[&str]) -> Result<PathRules, String> {
        PathRules::new(&Vec::from_iter(patterns.iter().map(|pattern| pattern.to_string())))
    }

    #[test]
    fn the_defaults_mark_schema_money_auth_and_policy_but_no_look_alike() {
        let rules = rules(RISKY_PATHS).unwrap();
        let marked = "app/migrations/0001_a.py db/migrate/1_a.rb prisma/schema.prisma src/Billing/Plan.cs \
            lib/payments.ts src/auth/login.go src/user_auth.py web/OAuthClient.java policy/access.rego \
            .github/CODEOWNERS";
        for path in marked.split(' ') {
            assert!(rules.matching(path).is_some(), "{path}");
        }
        let unmarked = "AUTHORS authoring/page.ts src/author.rs tests/auth.py src/auth/login.test.ts docs/auth/a.html \
            src/auth/README.md src/schema.ts src/payload.rs src/retry_policy.rs tests/migrations/a.py";
        for path in unmarked.split(' ') {
            assert_eq!(rules.matching(path), None, "{path}");
        }
    }

    #[test]
    fn the_last_pattern_wins_whether_it_names_the_file_or_a_directory() {
        let rules = rules(&["*.sql", "!seeds/", "/seeds/prices.*"]).unwrap();
        assert_eq!(rules.matching("db/A.SQL"), Some("*.sql"));
        assert_eq!(rules.matching("seeds/users.sql"), None);
        assert_eq!(rules.matching("seeds/prices.sql"), Some("/seeds/prices.*"));
    }

    #[test]
    fn a_broken_pattern_is_named() {
        assert!(rules(&["a/", "[b"]).unwrap_err().starts_with("`[b` is no pattern"));
    }
}
