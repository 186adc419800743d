package io.gluepublisher.scan;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.gluepublisher.aws.Services;
import io.gluepublisher.common.Json;
import io.gluepublisher.common.S3Uri;
import io.gluepublisher.error.ErrorCode;
import io.gluepublisher.source.export.CommitLog;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** Reads the files of a commit log that has a JSON object on each line. */
final class LogLines {
  private static final int FILES_AT_ONCE = 32;

  private LogLines() {}

  /** Gives each file's objects in turn, so that a long log is never in memory as a whole. */
  static void forEach(
      CommitLog log, List<S3Uri> files, Services aws, Consumer<List<JsonNode>> reader) {
    for (int from = 0; from < files.size(); from += FILES_AT_ONCE) {
      List<S3Uri> next = files.subList(from, Math.min(files.size(), from + FILES_AT_ONCE));
      aws.executor().map(next, file -> read(log, file, aws)).forEach(reader);
    }
  }

  private static List<JsonNode> read(CommitLog log, S3Uri file, Services aws) {
    byte[] bytes =
        aws.storage()
            .readMetadata(file)
            .orElseThrow(
                () ->
                    ErrorCode.FILE_MISSING.retry(
                        "%s was deleted while its log was read. Publish again.", file));
    List<JsonNode> objects = new ArrayList<>();
    for (String line : new String(bytes, UTF_8).lines().toList()) {
      try {
        // Spark's files start with the line v1.
        if (!line.isBlank() && !line.equals("v1")) {
          objects.add(Json.parse(line));
        }
      } catch (Json.Malformed e) {
        throw log.refusal("in which " + file.name() + " cannot be read");
      }
    }
    return objects;
  }
}
