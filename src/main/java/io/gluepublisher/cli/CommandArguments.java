package io.gluepublisher.cli;

import io.gluepublisher.common.S3Uri;
import io.gluepublisher.config.Setting;
import io.gluepublisher.operation.TableGlob;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The parsed command line. Its URIs are well formed. */
record CommandArguments(
    Command command,
    @Nullable String operand,
    Map<Setting, String> flags,
    Map<CommandOption, String> options) {
  Optional<S3Uri> uri() {
    return Optional.ofNullable(operand).flatMap(S3Uri::parse);
  }

  TableGlob tables() {
    return operand == null ? TableGlob.ALL : new TableGlob(operand);
  }

  Optional<String> option(CommandOption option) {
    return Optional.ofNullable(options.get(option));
  }

  boolean has(CommandOption option) {
    return Boolean.parseBoolean(options.get(option));
  }
}
