package io.gluepublisher.cli;

import static java.util.Objects.requireNonNullElse;

import io.gluepublisher.common.Spelling;
import io.gluepublisher.config.Setting;
import java.util.List;
import picocli.CommandLine;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.UnmatchedArgumentException;

/** Explains arguments that picocli has refused. */
final class UsageErrors {
  private UsageErrors() {}

  static String explain(ParameterException error) {
    CommandLine command = error.getCommandLine();
    // A missing argument is reported first, though it may be a mistyped flag that took its place.
    List<String> unknown =
        error instanceof UnmatchedArgumentException unmatched
            ? unmatched.getUnmatched()
            : command.getUnmatchedArguments();
    String flag =
        unknown.stream()
            .filter(word -> word.startsWith("-"))
            .map(word -> word.split("=", 2)[0])
            .findFirst()
            .orElse(null);
    if (command.getParent() == null && !unknown.isEmpty() && !unknown.get(0).startsWith("-")) {
      return "'"
          + unknown.get(0)
          + "' is not a command."
          + Spelling.suggestion(unknown.get(0), command.getSubcommands().keySet());
    }
    if (flag == null) {
      return requireNonNullElse(error.getMessage(), "The arguments are invalid.");
    }
    // Ignoring such a flag could work on tables that the caller meant to leave out.
    if (flag.startsWith("--") && Setting.named(flag.substring(2)).isPresent()) {
      return flag
          + (command.getParent() == null
              ? " goes after a command."
              : " has no effect on " + command.getCommandName() + ". Leave it out.");
    }
    List<String> flags =
        command.getCommandSpec().options().stream()
            .filter(option -> !option.hidden())
            .map(OptionSpec::longestName)
            .toList();
    return flag
        + " is not a flag of "
        + command.getCommandName()
        + "."
        + Spelling.suggestion(flag, flags);
  }
}
