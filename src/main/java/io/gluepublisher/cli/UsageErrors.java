package io.gluepublisher.cli;

import static java.util.Objects.requireNonNullElse;

import io.gluepublisher.common.Lists;
import io.gluepublisher.common.Spelling;
import io.gluepublisher.config.Setting;
import java.util.List;
import java.util.regex.Pattern;
import picocli.CommandLine;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.UnmatchedArgumentException;

/** Finds and explains mistakes in the arguments. A refused flag's value is never repeated. */
final class UsageErrors {
  /** A pasted URL may have a password, and a signature in its query. */
  private static final Pattern LOGIN = Pattern.compile("(?<=://)[^/@\\s]*@");

  private static final Pattern QUERY = Pattern.compile("(https?://[^?\\s]*)\\?[^'\\s]*");

  private UsageErrors() {}

  /** picocli would read {@code -exclude=a} as {@code -e xclude=a}, and run the command. */
  static void requireTwoDashes(CommandLine top, List<String> arguments) {
    CommandLine command = arguments.isEmpty() ? null : top.getSubcommands().get(arguments.get(0));
    if (command == null) {
      return;
    }
    for (String word : arguments) {
      String flag = nameOf(word);
      List<String> meant =
          flag.matches("-[^-]{3,}.*")
              ? Spelling.nearest(
                  flag, Lists.concat(flagsOf(command), top.getSubcommands().keySet()))
              : List.of();
      if (!meant.isEmpty()) {
        throw new ParameterException(
            command,
            flag + " is not a flag of " + arguments.get(0) + "." + Spelling.suggestion(meant));
      }
    }
  }

  static String explain(ParameterException error) {
    CommandLine command = error.getCommandLine();
    // A missing argument is reported first, though it may be a mistyped flag that took its place.
    List<String> unknown =
        error instanceof UnmatchedArgumentException unmatched
            ? unmatched.getUnmatched()
            : command.getUnmatchedArguments();
    String first = unknown.isEmpty() ? "-" : unknown.get(0);
    String message =
        command.getParent() == null && !first.startsWith("-")
            ? "'"
                + first
                + "' is not a command."
                + Spelling.suggestion(first, command.getSubcommands().keySet())
            : unknown.stream()
                .filter(word -> word.startsWith("-"))
                .findFirst()
                .map(word -> ofFlag(word, command))
                .orElse(requireNonNullElse(error.getMessage(), "The arguments are invalid."));
    return QUERY.matcher(LOGIN.matcher(message).replaceAll("")).replaceAll("$1");
  }

  private static String ofFlag(String word, CommandLine command) {
    String flag =
        word.startsWith("--") ? nameOf(word) : word.substring(0, Math.min(2, word.length()));
    if (command.getSubcommands().values().stream().anyMatch(each -> flagsOf(each).contains(flag))) {
      return flag + " goes after a command.";
    }
    // Ignoring such a flag could work on tables that the caller meant to leave out.
    if (flag.startsWith("--") && Setting.named(flag.substring(2)).isPresent()) {
      return flag + " has no effect on " + command.getCommandName() + ". Leave it out.";
    }
    return flag
        + " is not a flag of "
        + command.getCommandName()
        + "."
        + Spelling.suggestion(flag, flagsOf(command));
  }

  private static String nameOf(String word) {
    return word.split("=", 2)[0];
  }

  private static List<String> flagsOf(CommandLine command) {
    return command.getCommandSpec().options().stream()
        .filter(option -> !option.hidden())
        .map(OptionSpec::longestName)
        .toList();
  }
}
