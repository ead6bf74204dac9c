//! What a path says of a file's part in the tests, and of whether a runner would find it.

use globset::{GlobBuilder, GlobMatcher};

use crate::paths::{self, fits_any};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    /// Not test code, though Rust may have tests inline.
    Product,
    /// Code in a test directory or with a test's name: tests, or their helpers.
    TestCode,
    /// Snapshots and fixtures.
    Data,
}

/// How sure it is that a runner finds a test. One that moves down this scale has vanished.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Standing {
    Unreachable,
    /// Only with settings of the project's own, or through a subclass or a call.
    Doubtful,
    Collected,
}

const TEST_DIRECTORIES: &str = "test tests __tests__ __test__ e2e cypress Tests *Tests *.Test androidTest *-tests \
    *_tests commonTest jvmTest integrationTest testFixtures __mocks__ test-utils test_utils testutil test-helpers";
const DATA_DIRECTORIES: &[&str] = &["testdata", "__snapshots__", "__fixtures__", "test-data", "test_data"];
/// These hold data only inside a test directory.
const INNER_DATA_DIRECTORIES: &[&str] = &["fixtures", "fixture", "snapshots", "resources", "golden"];
const DATA_NAMES: &str = "*.snap *.snapshot *.golden *.ambr *.approved.* *.verified.*";
const PARKED_DIRECTORIES: &str = ".* node_modules vendor venv site-packages";

const SCRIPTS: &str = "js jsx mjs cjs ts tsx mts cts";
const OTHER_LANGUAGES: &str = "kt scala groovy swift rb cs fs php ex exs erl dart c cc cpp h hpp m lua clj hs ml \
    zig sh bash bats pl t jl R";
const SUPPORT_NAMES: &str = "conftest.py setupTests.* jest.setup.* vitest.setup.* test-setup.* test-utils.*";
/// What is installed and how it is built is the candidate's to say, even inside a test directory.
const BUILD_NAMES: &str =
    "*.lock *-lock.* go.sum requirements*.txt *.csproj CMakeLists.txt README* .gitignore";

/// By extension, the stems that runners collect by default.
const TEST_NAMES: &[(&str, &str)] = &[
    ("py", "test_* *_test tests"),
    (SCRIPTS, "*.test *.spec *.cy *.test-d *_test *.e2e-spec test"),
    ("go", "*_test"),
    ("rs", "tests"),
    ("java kt scala groovy swift cs fs php", "*Test *Tests Test* *TestCase *Spec *Suite"),
    ("rb", "*_spec *_test test_*"),
    ("exs erl dart c cc cpp lua clj hs ml zig sh bash jl R", "*_test *_tests *_spec *_SUITE test_* test-*"),
    ("bats t", "*"),
];
/// In these a name such as `TestPlan` or `OpenApiSpec` is as likely to be the product's.
const NEED_A_DIRECTORY: &str = "java kt scala groovy swift cs fs php t";

pub(crate) fn role(path: &str) -> Role {
    let (name, extension) = (paths::name(path), paths::extension(path));
    let is_inside = is_in_test_directory(path);
    let is_data = paths::is_under(path, DATA_DIRECTORIES)
        || fits_any(DATA_NAMES, name)
        || is_inside && paths::is_under(path, INNER_DATA_DIRECTORIES);
    let is_code = ["rs py go java", SCRIPTS, OTHER_LANGUAGES].iter().any(|list| fits_any(list, extension));
    if is_data {
        Role::Data
    } else if paths::is_manifest(path) || fits_any(BUILD_NAMES, name) {
        Role::Product
    } else if is_inside {
        if is_code { Role::TestCode } else { Role::Data }
    } else if has_test_name(path) && !fits_any(NEED_A_DIRECTORY, extension) || fits_any(SUPPORT_NAMES, name) {
        Role::TestCode
    } else {
        Role::Product
    }
}

fn is_in_test_directory(path: &str) -> bool {
    let may_be_spec = fits_any("rb lua js ts", paths::extension(path));
    paths::directory(path)
        .split('/')
        .any(|part| fits_any(TEST_DIRECTORIES, part) || may_be_spec && part == "spec")
}

pub(super) fn has_test_name(path: &str) -> bool {
    let fits = |(extensions, stems): &(&str, &str)| {
        fits_any(extensions, paths::extension(path)) && fits_any(stems, paths::stem(path))
    };
    TEST_NAMES.iter().any(fits)
}

/// What the gate's commands say of where the runners look.
#[derive(Default)]
pub(crate) struct Selection {
    /// Mocha and its like run every script in a directory, whatever its name.
    pub(crate) takes_any_name: bool,
    roots: Vec<GlobMatcher>,
}

impl Selection {
    /// A root is a file, a directory or a glob.
    pub(crate) fn add_root(&mut self, root: &str) {
        let globs = [root.to_owned(), format!("{root}/**")];
        let built =
            globs.iter().filter_map(|glob| GlobBuilder::new(glob).literal_separator(true).build().ok());
        self.roots.extend(built.map(|glob| glob.compile_matcher()));
    }

    pub(super) fn names(&self, path: &str) -> bool {
        self.roots.iter().any(|root| root.is_match(path))
    }

    /// Rust is left to its module declarations.
    pub(super) fn standing(&self, path: &str) -> Standing {
        let extension = paths::extension(path);
        let is_parked = paths::directory(path).split('/').any(|part| fits_any(PARKED_DIRECTORIES, part));
        let is_hidden_from_go = extension == "go" && path.split('/').any(|part| part.starts_with(['_', '.']));
        let is_output = paths::is_under(path, &["build", "dist"]);
        let is_any_script =
            fits_any(SCRIPTS, extension) && (self.takes_any_name || paths::is_under(path, &["__tests__"]));
        if is_parked || is_hidden_from_go {
            Standing::Unreachable
        } else if extension == "rs" || !is_output && (has_test_name(path) || is_any_script) {
            Standing::Collected
        } else {
            Standing::Doubtful
        }
    }
}
