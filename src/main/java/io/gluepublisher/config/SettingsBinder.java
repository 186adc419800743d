package io.gluepublisher.config;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonStreamContext;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.InjectableValues;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.gluepublisher.common.Json;
import io.gluepublisher.common.S3Uri;
import io.gluepublisher.error.UnexpectedErrors;
import io.gluepublisher.schema.TableFormat;
import io.gluepublisher.schema.rules.Engine;
import io.gluepublisher.schema.rules.Rule;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Binds the settings' texts to their types. A parser gives no value for a text that is invalid. */
final class SettingsBinder {

  /** The words that ask for a setting's default. */
  private static final Map<Setting, String> DEFAULT_WORDS =
      Map.of(Setting.KEEP_EXPORTS, "all", Setting.ENGINES, "all", Setting.TABLE_FORMAT, "auto");

  private static final JsonMapper MAPPER =
      JsonMapper.builder()
          .propertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE)
          .withConfigOverride(
              List.class,
              list -> list.setSetterInfo(JsonSetter.Value.forValueNulls(Nulls.AS_EMPTY)))
          .withConfigOverride(
              Set.class, set -> set.setSetterInfo(JsonSetter.Value.forValueNulls(Nulls.AS_EMPTY)))
          .addModule(parsing(boolean.class, SettingsBinder::switchOf, false))
          .addModule(parsing(Integer.class, SettingsBinder::positive, null))
          .addModule(parsing(BigDecimal.class, SettingsBinder::percentage, null))
          .addModule(parsing(Duration.class, Ages::parse, null))
          .addModule(parsing(S3Uri.class, text -> S3Uri.parse(text).map(S3Uri::asFolder), null))
          .addModule(parsing(Shard.class, Shard::parse, Shard.ALL))
          .addModule(parsing(Glob.class, text -> Optional.of(new Glob(text)), null))
          .addModule(parsing(PathPattern.class, text -> Optional.of(new PathPattern(text)), null))
          .addModule(parsing(LfTag.class, LfTag::parse, null))
          .addModule(parsing(SchemaPolicy.class, among(SchemaPolicy.values()), SchemaPolicy.ANY))
          .addModule(parsing(TableFormat.class, among(TableFormat.values()), null))
          .addModule(parsing(Engine.class, among(Engine.values()), null))
          .addModule(parsing(Rule.class, among(Rule.codes()), null))
          .disable(
              DeserializationFeature.WRAP_EXCEPTIONS,
              DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
          .build();

  private SettingsBinder() {}

  static Settings bind(Settings.Origin origin) {
    SettingValues given = origin.given();
    ObjectNode tree =
        Json.object()
            .put(Setting.N_JOBS.toString(), "64")
            .put(Setting.VERIFY_FILES.toString(), "true")
            .setAll(given.tree());
    DEFAULT_WORDS.forEach(
        (setting, word) -> {
          if (String.join(",", given.list(setting)).equalsIgnoreCase(word)) {
            tree.remove(setting.toString());
          }
        });
    try {
      return MAPPER
          .reader(new InjectableValues.Std().addValue(Settings.Origin.class, origin))
          .treeToValue(tree, Settings.class);
    } catch (JsonProcessingException e) {
      throw UnexpectedErrors.wrap(requireNonNullElse(e.getCause(), e));
    }
  }

  private static <T> SimpleModule parsing(
      Class<T> type, Function<String, Optional<T>> parse, @Nullable T otherwise) {
    JsonDeserializer<T> parser =
        new JsonDeserializer<>() {
          @Override
          public T deserialize(JsonParser in, DeserializationContext unused) throws IOException {
            JsonStreamContext at = in.getParsingContext();
            String name = (at.inArray() ? at.getParent() : at).getCurrentName();
            String text = in.getText();
            return parse
                .apply(text)
                .orElseThrow(() -> Setting.named(name).orElseThrow().invalid(text));
          }

          @Override
          public @Nullable T getNullValue(DeserializationContext unused) {
            return otherwise;
          }
        };
    return new SimpleModule(type.getName()).addDeserializer(type, parser);
  }

  private static Optional<Boolean> switchOf(String text) {
    boolean isOn = text.matches("(?i)true|1|yes|on");
    return Optional.of(isOn).filter(unused -> isOn || text.matches("(?i)false|0|no|off"));
  }

  private static <E extends Enum<E>> Function<String, Optional<E>> among(E[] choices) {
    return text -> Stream.of(choices).filter(each -> each.name().equalsIgnoreCase(text)).findAny();
  }

  private static Optional<BigDecimal> percentage(String text) {
    return Optional.of(text.replaceFirst("\\h*%$", ""))
        .filter(number -> number.matches("[0-9]{1,3}(\\.[0-9]{1,9})?"))
        .map(BigDecimal::new)
        .filter(number -> number.compareTo(BigDecimal.valueOf(100)) <= 0);
  }

  private static Optional<Integer> positive(String text) {
    return Optional.of(text).filter(n -> n.matches("0*[1-9][0-9]{0,8}")).map(Integer::valueOf);
  }
}
