package io.gluepublisher.source;

import static java.util.Objects.requireNonNullElse;

import io.gluepublisher.common.Json;
import io.gluepublisher.common.ObjectContent;
import io.gluepublisher.common.S3Uri;
import io.gluepublisher.config.PathPattern;
import io.gluepublisher.schema.SourceDialect;
import io.gluepublisher.source.export.Export;
import io.gluepublisher.source.export.IgnoredObject;
import io.gluepublisher.source.export.ReadResult;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads glue-publisher's own manifest, as specified in docs/manifest.schema.json. */
final class NativeManifestReader implements ManifestReader {
  static final String SUFFIX = "_manifest.json";

  /** ISO 8601 as databases and shells print it: with T or a space, and any form of offset. */
  private static final Pattern TIME =
      Pattern.compile(
          "(?i)(\\d{4})-?(\\d\\d)-?(\\d\\d)[T"
              + " ](\\d\\d):?(\\d\\d)(?::?(\\d\\d)(?:[.,](\\d{1,9})\\d*)?)?"
              + " ?(Z|UTC|[+-]\\d\\d(?::?\\d\\d)?)");

  @Override
  public boolean matchesName(S3Uri uri) {
    return uri.key().endsWith(SUFFIX);
  }

  @Override
  public Optional<ReadResult> read(ObjectContent manifest, SourceContext context) {
    // In a route, a scan and a manifest must give a table the same keys.
    return Optional.of(
        parse(manifest, context.settings().route() == null ? null : context.pattern()));
  }

  static ReadResult read(ObjectContent manifest) {
    return parse(manifest, null);
  }

  private static ReadResult parse(ObjectContent manifest, @Nullable PathPattern pattern) {
    ManifestNode root = ManifestNode.parse(manifest);
    if (!root.has("manifest_version") && !root.has("tables")) {
      return new IgnoredObject(
          manifest.uri(), "it has neither manifest_version nor tables, so it is another tool's");
    }
    ManifestNode version = root.get("manifest_version").required();
    if (!version.json().isNumber() || version.json().doubleValue() != 1) {
      throw version.invalid(
          "is %s, but this release reads only the number 1", Json.text(version.json()));
    }
    root.allowOnly(
        "manifest_version",
        "export_id",
        "exported_at",
        "database",
        "source_type",
        "sub_path",
        "schemas",
        "tables");

    Map<String, String> descriptions = new HashMap<>();
    for (Map.Entry<String, ManifestNode> schema : root.get("schemas").fields().entrySet()) {
      if (!schema.getKey().startsWith("x_") || schema.getValue().has("description")) {
        Optional.ofNullable(
                schema.getValue().allowOnly("description").get("description").textOrNull())
            .ifPresent(text -> descriptions.put(schema.getKey(), text));
      }
    }
    String database = root.get("database").textOrNull();
    NativeTableReader tables =
        new NativeTableReader(
            database == null || database.isEmpty() ? null : database,
            root.get("source_type").choice(SourceDialect.values()).orElse(null),
            pattern);
    return Export.of(
            manifest.object(),
            exportedAt(root.get("exported_at"), manifest.object().storedAt()),
            root.get("tables").required().items().stream().map(tables::read).toList(),
            List.of())
        .withDetails(
            root.get("export_id").textOrNull(), root.get("sub_path").textOrNull(), descriptions);
  }

  private static @Nullable Instant exportedAt(ManifestNode field, Instant storedAt) {
    String text = field.textOrNull();
    if (text == null) {
      return null;
    }
    try {
      return field.notInFuture(parseTime(text.strip()), storedAt);
    } catch (DateTimeException e) {
      throw field.invalid(
          "is '%s', but must be ISO 8601 with an offset, such as 2025-12-10T14:30:22Z", text);
    }
  }

  static Instant parseTime(String text) {
    Matcher time = TIME.matcher(text);
    if (!time.matches()) {
      throw new DateTimeException(text);
    }
    String seconds =
        requireNonNullElse(time.group(6), "00") + "." + requireNonNullElse(time.group(7), "0");
    String offset = Character.isLetter(time.group(8).charAt(0)) ? "Z" : time.group(8);
    return LocalDateTime.parse(time.replaceFirst("$1-$2-$3T$4:$5:") + seconds)
        .toInstant(ZoneOffset.of(offset));
  }
}
