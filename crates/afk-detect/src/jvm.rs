//! Commands for Gradle and Maven builds.
//!
//! Both fetch what they need as they go and attach their linters to one task, so a build needs few commands.

use crate::{
    ci::Ci,
    folder::Folder,
    layout::{Ecosystem, Layout},
    plan::{Plan, Stage},
};

pub(crate) const GRADLE_WANTED: &[&str] = &["build.gradle", "build.gradle.kts"];

pub(crate) fn propose<'a>(layout: &Layout<'a>, ci: &Ci, plan: &mut Plan<'a>) {
    let gradle_builds = layout.projects(Ecosystem::Gradle, plan, |_, inner| !inner.has("gradlew"));
    let mut maven_builds = layout.projects(Ecosystem::Maven, plan, |_, _| true);
    let ci_runs = |programs: [&str; 2]| programs.iter().any(|program| ci.runs(program));
    let prefers_maven = ci_runs(["mvn", "mvnw"]) && !ci_runs(["gradle", "gradlew"]);

    for folder in gradle_builds {
        if let Some(maven) = maven_builds.iter().find(|maven| maven.holds(folder))
            && (prefers_maven || *maven != folder)
        {
            plan.note(folder, "Gradle left out: Maven builds this project");
            continue;
        }
        if maven_builds.iter().any(|maven| folder.holds(*maven)) {
            plan.note(folder, "Maven left out: Gradle builds this project");
            maven_builds.retain(|maven| !folder.holds(*maven));
        }
        gradle(folder, plan);
    }
    for folder in maven_builds {
        maven(folder, ci, plan);
    }
}

fn gradle<'a>(folder: Folder<'a>, plan: &mut Plan<'a>) {
    let (program, source) = match folder.has("gradlew") {
        true => ("./gradlew", "gradlew"),
        false => ("gradle", "its build script"),
    };
    plan.note(folder, format!("Gradle, from {source}"));
    let is_android = GRADLE_WANTED
        .iter()
        .any(|name| ["com.android.", "plugins.android."].iter().any(|plugin| folder.mentions(name, plugin)));
    // An Android release build needs signing keys.
    let build = if is_android { "assembleDebug" } else { "assemble" };
    // A daemon would outlive the sandbox that it was started in.
    plan.add(folder, Stage::Build, format!("{program} --no-daemon {build}"));
    match has_tests(folder) {
        true => plan.add(folder, Stage::Test, format!("{program} --no-daemon check")),
        false => plan.note(folder, "Gradle's `check` left out: no tests found"),
    }
}

fn maven<'a>(folder: Folder<'a>, ci: &Ci, plan: &mut Plan<'a>) {
    let program = if folder.has("mvnw") { "./mvnw -B" } else { "mvn -B" };
    plan.note(folder, "Maven, from pom.xml");
    for (goal, stage) in [("spotless:check", Stage::Format), ("checkstyle:check", Stage::Lint)] {
        if ci.runs(goal) {
            plan.add(folder, stage, format!("{program} {goal}"));
        }
    }
    if has_tests(folder) {
        // `verify` compiles and packages on its way, so a build command would do that twice.
        plan.add(folder, Stage::Test, format!("{program} verify"));
    } else {
        plan.add(folder, Stage::Build, format!("{program} -DskipTests verify"));
        plan.note(folder, "Maven's tests left out: none found");
    }
}

/// Java packages are often named `example` or `demo`, so no folder is set aside here.
fn has_tests(folder: Folder) -> bool {
    folder.descendants().any(|path| {
        let is_source = [".java", ".kt", ".groovy", ".scala"].iter().any(|ending| path.ends_with(ending));
        is_source && ["test/", "Test/", "tests/", "Test."].iter().any(|mark| path.contains(mark))
    })
}
