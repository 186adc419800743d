package io.gluepublisher.aws.clients;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import io.gluepublisher.common.Json;
import io.gluepublisher.common.S3Uri;
import io.gluepublisher.config.Setting;
import io.gluepublisher.error.ErrorCode;
import io.gluepublisher.error.PublishException;
import io.gluepublisher.schema.Field;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * LakeXpress's credentials.json. No message made here quotes a value of it, only the names of
 * entries and fields.
 */
final class CredentialsFile {
  static final CredentialsFile NONE = new CredentialsFile("", Json.object(), Map.of());

  /** LakeXpress's way to keep a secret out of the file. */
  private static final Pattern VARIABLE = Pattern.compile("\\$env\\{(\\w+)}");

  /** The login, region and default folder for one service. */
  record Entry(Login login, @Nullable String region, @Nullable S3Uri directory) {
    static final Entry DEFAULT = new Entry(new Login.DefaultChain(), null, null);
  }

  private final String origin;
  private final JsonNode entries;
  private final Map<String, String> environment;

  private CredentialsFile(String origin, JsonNode entries, Map<String, String> environment) {
    this.origin = origin;
    this.entries = entries;
    this.environment = environment;
  }

  static CredentialsFile parse(String origin, byte[] bytes, Map<String, String> environment) {
    try {
      JsonNode entries = Json.parse(bytes);
      if (!entries.isObject()) {
        throw ErrorCode.SETTING_INVALID.reject(
            "%s must be a JSON object of named entries. Correct it.", origin);
      }
      return new CredentialsFile(origin, entries, environment);
    } catch (Json.Malformed e) {
      if (new String(bytes, UTF_8).isBlank()) {
        throw ErrorCode.SETTING_INVALID.reject(
            "%s is empty. Put the credentials entries in it.", origin);
      }
      throw ErrorCode.SETTING_INVALID.reject(
          "%s is not valid JSON %s. Look there for a comma too many or too few, a comment, a curly"
              + " or missing quote, a lone backslash or a repeated name.",
          origin, e.where());
    }
  }

  Entry storage(@Nullable String name) {
    return select(Setting.TARGET_STORAGE_ID, name, List.of("s3"));
  }

  Entry catalog(@Nullable String name) {
    return select(Setting.PUBLISH_TARGET, name, List.of("aws_glue", "glue"));
  }

  private Entry select(Setting setting, @Nullable String name, List<String> dsTypes) {
    if (name != null && origin.isEmpty()) {
      throw ErrorCode.SETTING_INVALID.reject(
          "%s is '%s', but there is no credentials file. Set auth_file or auth_secret.",
          setting, name);
    }
    List<String> matching =
        entries
            .propertyStream()
            .map(Map.Entry::getKey)
            .filter(entry -> dsTypes.contains(keyword(entry, "ds_type")))
            .toList();
    if (name == null && matching.size() <= 1) {
      return matching.isEmpty() ? Entry.DEFAULT : entry(matching.get(0));
    }
    if (name == null || !matching.contains(name)) {
      throw ErrorCode.SETTING_INVALID.reject(
          "%s is %s. It must name one of the %s entries of %s: %s.",
          setting, name == null ? "not set" : "'" + name + "'", dsTypes.get(0), origin, matching);
    }
    return entry(name);
  }

  private Entry entry(String name) {
    Login login =
        switch (keyword(name, "auth_mode")) {
          case "profile" -> new Login.Profile(required(name, "profile"));
          case "keys" ->
              new Login.Keys(
                  required(name, "aws_access_key_id"),
                  required(name, "aws_secret_access_key"),
                  field(name, "aws_session_token").orElse(null));
          case "role" ->
              new Login.Role(
                  required(name, "role_arn"),
                  field(name, "external_id").orElse(null),
                  field(name, "session_name").orElse("glue-publisher"),
                  field(name, "profile")
                      .<Login>map(Login.Profile::new)
                      .orElseGet(Login.DefaultChain::new));
          default -> throw invalid(name, "auth_mode must be profile, keys or role");
        };
    if (login instanceof Login.Keys keys
        && !(keys.id() + requireNonNullElse(keys.sessionToken(), "")).matches("\\p{Graph}+")) {
      // These go into HTTP headers, and the error for an invalid header would quote them.
      throw invalid(
          name, "the access key id or session token holds a space, a line break or non-ASCII text");
    }
    Optional<String> region = field(name, "region");
    if (region.isPresent() && !region.get().matches("[a-z0-9]+(-[a-z0-9]+){0,8}")) {
      throw invalid(name, "info.region must be a region such as us-east-1");
    }
    Optional<String> directory = field(name, "directory");
    Optional<S3Uri> folder = directory.flatMap(S3Uri::parse).map(S3Uri::asFolder);
    if (directory.isPresent() && folder.isEmpty()) {
      throw invalid(name, "info.directory must be a folder such as s3://bucket/path/");
    }
    return new Entry(login, region.orElse(null), folder.orElse(null));
  }

  private String keyword(String name, String field) {
    return Field.normalize(entries.get(name).path(field).asText().strip());
  }

  private String required(String name, String field) {
    return field(name, field).orElseThrow(() -> invalid(name, "info." + field + " is missing"));
  }

  private Optional<String> field(String name, String field) {
    String text =
        VARIABLE
            .matcher(entries.get(name).path("info").path(field).asText(""))
            .replaceAll(found -> Matcher.quoteReplacement(variable(name, field, found.group(1))));
    return Optional.of(text.strip()).filter(value -> !value.isEmpty());
  }

  private String variable(String name, String field, String variable) {
    String value = environment.get(variable);
    if (value == null) {
      throw invalid(
          name, "info." + field + " needs the variable " + variable + ", which is not set");
    }
    return value;
  }

  private PublishException invalid(String name, String problem) {
    return ErrorCode.SETTING_INVALID.reject(
        "in the entry '%s' of %s, %s. Correct it.", name, origin, problem);
  }
}
