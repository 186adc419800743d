package io.gluepublisher.integration;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.gluepublisher.fixtures.ManualPage;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Types the tutorial's commands into bash, with a home folder of its own. They come on standard
 * input, so the shell that the tutorial opens reads the later ones, as it would from a terminal.
 */
class TutorialIT {
  private static final String END = "end of a step: ";

  /** An {@code sh} block, and the {@code text} block after it, if there is one. */
  private record Step(String commands, String shown) {}

  @TempDir Path home;

  @Test
  void eachStepSucceedsAndPrintsWhatThePageShows() throws Exception {
    List<Step> steps = steps();
    StringBuilder typed = new StringBuilder();
    steps.forEach(step -> typed.append(step.commands()).append("echo \"" + END + "$?\"\n"));

    String output = bash(typed.toString());

    List<String> printed = List.of(output.split(END + "0\n", -1));
    assertThat(printed).as(output).hasSize(steps.size() + 1);
    // The first step installs, which prints this machine's paths.
    assertThat(printed.get(0)).contains("Installed " + home);
    for (int i = 1; i < steps.size(); i++) {
      assertThat(withoutTimes(printed.get(i)))
          .as(steps.get(i).commands())
          .isEqualTo(withoutTimes(steps.get(i).shown()));
    }
    assertThat(output).contains("created", "MISREAD_REFUSED", "was rolled back");
  }

  private static List<Step> steps() {
    List<Step> steps = new ArrayList<>();
    for (ManualPage.Block block : ManualPage.read("docs/tutorial.md").blocks()) {
      if (block.language().equals("sh")) {
        steps.add(new Step(block.text(), ""));
      } else {
        steps.add(new Step(steps.remove(steps.size() - 1).commands(), block.text()));
      }
    }
    return steps;
  }

  private static String withoutTimes(String text) {
    return text.replaceAll("\\d{4}-\\d\\d-\\d\\d \\d\\d:\\d\\d( +\\dm)?", "TIME");
  }

  private String bash(String typed) throws IOException, InterruptedException {
    Path output = home.resolve("output");
    ProcessBuilder builder =
        new ProcessBuilder("bash").redirectErrorStream(true).redirectOutput(output.toFile());
    Map<String, String> variables = builder.environment();
    String cache = variables.getOrDefault("XDG_CACHE_HOME", variables.get("HOME") + "/.cache");
    variables.keySet().retainAll(List.of("PATH"));
    // If moto does not start, the later steps reach the outer shell, and so the tests' server.
    try (EmulatorEndpoint endpoint = EmulatorEndpoint.fromEnvironment()) {
      variables.putAll(endpoint.variables());
    }
    variables.put("HOME", home.toString());
    variables.put("XDG_CACHE_HOME", cache);
    variables.put("JAVA_HOME", System.getProperty("java.home"));
    // The jar is built already, and other tests are using it.
    variables.put("MVN", "true");
    Process process = builder.start();
    try {
      // From a pipe, bash reads no further than the line that it runs.
      try (Writer input = process.outputWriter(UTF_8)) {
        input.write(typed);
      }
      assertThat(process.waitFor(5, TimeUnit.MINUTES)).as("the tutorial ends").isTrue();
      return Files.readString(output);
    } finally {
      process.descendants().forEach(ProcessHandle::destroy);
      process.destroy();
    }
  }
}
