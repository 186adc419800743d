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
import io.gluepublisher.schema.rules.Engine;
import io.gluepublisher.schema.rules.Rule;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Binds the settings' texts to their types. A parser gives no value for a text that is invalid. */
final class SettingsBinder {
  private static final Map<String, Boolean> SWITCHES =
      Map.of(
          "true", true, "1", true, "yes", true, "on", true, "false", false, "0", false, "no", false,
          "off", false);

  private static final JsonMapper MAPPER =
      JsonMapper.builder()
          .propertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE)
          .withConfigOverride(
              List.class,
              list -> list.setSetterInfo(JsonSetter.Value.forValueNulls(Nulls.AS_EMPTY)))
          .withConfigOverride(
              Set.class, set -> set.setSetterInfo(JsonSetter.Value.forValueNulls(Nulls.AS_EMPTY)))
          .addModule(
              new SimpleModule()
                  .addDeserializer(
                      boolean.class,
                      new Parser<>(
                          text -> Optional.ofNullable(SWITCHES.get(text.toLowerCase(Locale.ROOT))),
                          false))
                  .addDeserializer(Integer.class, new Parser<>(SettingsBinder::positive, null))
                  .addDeserializer(BigDecimal.class, new Parser<>(SettingsBinder::percentage, null))
                  .addDeserializer(Duration.class, new Parser<>(Ages::parse, null))
                  .addDeserializer(
                      S3Uri.class,
                      new Parser<>(text -> S3Uri.parse(text).map(S3Uri::asFolder), null))
                  .addDeserializer(Shard.class, new Parser<>(Shard::parse, Shard.ALL))
                  .addDeserializer(
                      Glob.class, new Parser<>(text -> Optional.of(new Glob(text)), null))
                  .addDeserializer(
                      PathPattern.class,
                      new Parser<>(text -> Optional.of(new PathPattern(text)), null))
                  .addDeserializer(
                      SchemaPolicy.class,
                      new Parser<>(among(SchemaPolicy.values()), SchemaPolicy.ANY))
                  .addDeserializer(Engine.class, new Parser<>(among(Engine.values()), null))
                  .addDeserializer(Rule.class, new Parser<>(among(Rule.codes()), null)))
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
    // This word asks for the default.
    Stream.of(Setting.KEEP_EXPORTS, Setting.ENGINES)
        .filter(setting -> String.join(",", given.list(setting)).equalsIgnoreCase("all"))
        .forEach(setting -> tree.remove(setting.toString()));
    try {
      return MAPPER
          .reader(new InjectableValues.Std().addValue(Settings.Origin.class, origin))
          .treeToValue(tree, Settings.class);
    } catch (JsonProcessingException e) {
      throw UnexpectedErrors.wrap(requireNonNullElse(e.getCause(), e));
    }
  }

  private static final class Parser<T> extends JsonDeserializer<T> {
    private final Function<String, Optional<T>> parse;
    private final @Nullable T otherwise;

    Parser(Function<String, Optional<T>> parse, @Nullable T otherwise) {
      this.parse = parse;
      this.otherwise = otherwise;
    }

    @Override
    public T deserialize(JsonParser in, DeserializationContext unused) throws IOException {
      String text = in.getText();
      JsonStreamContext field =
          in.getParsingContext().inArray()
              ? in.getParsingContext().getParent()
              : in.getParsingContext();
      return parse
          .apply(text)
          .orElseThrow(() -> Setting.named(field.getCurrentName()).orElseThrow().invalid(text));
    }

    @Override
    public @Nullable T getNullValue(DeserializationContext unused) {
      return otherwise;
    }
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
