package io.gluepublisher.cli;

import com.fasterxml.jackson.databind.JsonNode;
import io.gluepublisher.common.Json;
import io.gluepublisher.error.PublishException;
import io.gluepublisher.report.Faults;
import java.util.List;
import java.util.function.Consumer;

/** What a command has to say, as JSON and for people. The faults also go to standard error. */
record CommandResult(
    JsonNode json, Consumer<Terminal> text, List<PublishException> errors, ExitCode exit) {

  CommandResult(JsonNode json, Consumer<Terminal> text, List<PublishException> errors) {
    this(json, text, errors, ExitCode.of(errors, false));
  }

  static CommandResult of(PublishException fault) {
    return new CommandResult(
        Json.object().set("errors", Faults.json(List.of(fault))), out -> {}, List.of(fault));
  }

  CommandResult withExit(ExitCode other) {
    return new CommandResult(json, text, errors, other);
  }
}
