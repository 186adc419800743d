package io.gluepublisher.integration;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardCopyOption.COPY_ATTRIBUTES;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

class LauncherIT {
  private static final Path LAUNCHER = Path.of("bin/glue-publisher").toAbsolutePath();

  private record LauncherExit(int code, String output) {}

  @TempDir Path folder;
  private String javaHome = System.getProperty("java.home");
  private final Map<String, String> variables = new HashMap<>();

  @Test
  void runsThroughALinkFromAnotherFolder() throws Exception {
    Path link = Files.createSymbolicLink(folder.resolve("my link"), LAUNCHER);

    LauncherExit exit = run(link, "--version");

    assertThat(exit.code()).isZero();
    assertThat(exit.output()).containsPattern("\\d+\\.\\d+\\.\\d+");
  }

  @Test
  void passesArgumentsAndTheExitCodeAsTheyAre() throws Exception {
    LauncherExit exit = run(LAUNCHER, "no  such *");

    assertThat(exit.code()).isEqualTo(2);
    assertThat(exit.output()).contains("no  such *");
  }

  @Test
  void saysHowToMakeAMissingJar() throws Exception {
    Path bin = Files.createDirectories(folder.resolve("a clone/bin"));

    LauncherExit exit = run(Files.copy(LAUNCHER, bin.resolve("glue-publisher"), COPY_ATTRIBUTES));

    assertThat(exit.code()).isEqualTo(127);
    assertThat(exit.output()).contains("a clone/target/glue-publisher.jar", "make build");
  }

  @Test
  void saysWhenJavaHomeHoldsNoJava() throws Exception {
    javaHome = folder.toString();

    LauncherExit exit = run(LAUNCHER, "--version");

    assertThat(exit.code()).isEqualTo(127);
    assertThat(exit.output()).contains(javaHome, "JAVA_HOME");
  }

  @Test
  void anInstalledCopyNeedsNoCloneAndUsesItsArchiveUnlessThatIsDamaged() throws Exception {
    Path prefix = folder.resolve("a prefix");
    Path launcher = prefix.resolve("bin/glue-publisher");
    install(prefix.toString(), "");
    LauncherExit plain = run(LAUNCHER, "--version");

    assertThat(run(launcher, "--version")).isEqualTo(plain);
    assertThat(usesArchive(launcher)).isTrue();

    Path archive = archivesIn(prefix).get(0);
    byte[] bytes = Files.readAllBytes(archive);
    Arrays.fill(bytes, bytes.length / 4, bytes.length / 2, (byte) 1);
    for (int length : List.of(bytes.length, bytes.length / 2, 0)) {
      Files.write(archive, Arrays.copyOf(bytes, length));
      assertThat(run(launcher, "--version")).isEqualTo(plain);
    }

    assertThat(
            run(
                    Path.of("make"),
                    "-C",
                    LAUNCHER.getParent().getParent().toString(),
                    "uninstall",
                    "PREFIX=" + prefix)
                .code())
        .isZero();
    assertThat(prefix.resolve("bin")).isEmptyDirectory();
    assertThat(prefix.resolve("lib")).isEmptyDirectory();
  }

  @Test
  @Timeout(300) // Guards against a hang.
  void aStagedCopyMakesItsArchiveAtItsFirstRunIfItHasACache() throws Exception {
    install("/usr", folder.resolve("a stage").toString());
    Path launcher = folder.resolve("a stage/usr/bin/glue-publisher");
    LauncherExit plain = run(LAUNCHER, "--version");
    assertThat(archivesIn(folder)).isEmpty();

    variables.put("XDG_CACHE_HOME", Files.createFile(folder.resolve("no folder")).toString());
    assertThat(run(launcher, "--version")).isEqualTo(plain);

    variables.clear();
    assertThat(run(launcher, "--version")).isEqualTo(plain);
    while (!usesArchive(launcher)) {
      Thread.sleep(1000);
    }
  }

  /** Installs from a copy of the clone, and then takes that away. */
  private void install(String prefix, String destdir) throws Exception {
    Path clone = folder.resolve("a clone");
    List<String> files =
        List.of(
            "bin/glue-publisher",
            "scripts/install",
            "scripts/class-archive",
            "target/glue-publisher.jar");
    for (String file : files) {
      Files.createDirectories(clone.resolve(file).getParent());
      Files.copy(Path.of(file), clone.resolve(file), COPY_ATTRIBUTES);
    }
    LauncherExit exit = run(clone.resolve("scripts/install"), prefix, destdir);
    assertThat(exit.code()).as(exit.output()).isZero();
    for (String file : files) {
      Files.delete(clone.resolve(file));
    }
  }

  private boolean usesArchive(Path launcher) throws Exception {
    variables.put("JDK_JAVA_OPTIONS", "-Xlog:class+load");
    String log = run(launcher, "--version").output();
    variables.clear();
    // Java's own archive lacks this class. Java 17 archives none of a jar's if its path has a
    // space.
    return log.contains("java.sql.Time source: shared objects file");
  }

  private static List<Path> archivesIn(Path root) throws IOException {
    try (Stream<Path> paths = Files.walk(root)) {
      return paths.filter(path -> path.toString().endsWith(".jsa")).toList();
    }
  }

  private LauncherExit run(Path launcher, String... arguments)
      throws IOException, InterruptedException {
    List<String> command = new ArrayList<>(List.of(launcher.toString()));
    command.addAll(List.of(arguments));
    ProcessBuilder builder =
        new ProcessBuilder(command).directory(folder.toFile()).redirectErrorStream(true);
    builder.environment().put("JAVA_HOME", javaHome);
    builder.environment().put("XDG_CACHE_HOME", folder.resolve("the cache").toString());
    builder.environment().putAll(variables);
    Process process = builder.start();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    return new LauncherExit(process.waitFor(), output);
  }

  @Test
  void installingGivesCompletion() throws Exception {
    install("/usr", folder.resolve("a stage").toString());
    Path share = folder.resolve("a stage/usr/share");
    String press =
        """
      compopt() { :; }
      source "$0"
      COMP_WORDS=(glue-publisher "$@") COMP_CWORD=$# COMP_LINE="glue-publisher $*"
      _complete_glue-publisher
      echo "${COMPREPLY[@]}"
      """;
    String script = share.resolve("bash-completion/completions/glue-publisher").toString();

    assertThat(run(Path.of("bash"), "-c", press, script, "ro").output()).isEqualTo("rollback\n");
    assertThat(run(Path.of("bash"), "-c", press, script, "prune", "--keep").output())
        .isEqualTo("--keep_exports\n");
    assertThat(share.resolve("zsh/site-functions/_glue-publisher"))
        .content()
        .startsWith("#compdef glue-publisher")
        .contains("'rollback:", "'--keep_exports[");
  }
}
