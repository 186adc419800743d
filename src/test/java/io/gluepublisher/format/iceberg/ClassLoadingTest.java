package io.gluepublisher.format.iceberg;

import static org.assertj.core.api.Assertions.assertThat;

import io.gluepublisher.fixtures.PublisherFixture;
import java.io.File;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Loading the Iceberg library lengthens a cold start, which the other formats must not pay for. */
class ClassLoadingTest {
  @ParameterizedTest
  @CsvSource({"auto, false", "hive, false", "symlink, false", "iceberg, true"})
  void onlyAnIcebergTableLoadsTheLibrary(String format, boolean loads) throws Exception {
    List<URL> classPath = new ArrayList<>();
    for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
      classPath.add(Path.of(entry).toUri().toURL());
    }
    Set<String> asked = ConcurrentHashMap.newKeySet();
    try (URLClassLoader fresh =
        new URLClassLoader(classPath.toArray(URL[]::new), ClassLoader.getPlatformClassLoader()) {
          @Override
          protected Class<?> findClass(String name) throws ClassNotFoundException {
            asked.add(name);
            return super.findClass(name);
          }
        }) {
      fresh
          .loadClass(PublishRunner.class.getName())
          .getMethod("twice", String.class)
          .invoke(null, format);
    }

    assertThat(asked).contains("io.gluepublisher.lambda.PublishHandler");
    assertThat(asked.stream().anyMatch(name -> name.startsWith("org.apache.iceberg.")))
        .isEqualTo(loads);
  }

  /** Runs inside the fresh class loader. */
  public static final class PublishRunner {
    private PublishRunner() {}

    public static void twice(String format) {
      PublisherFixture lake = new PublisherFixture();
      lake.environment.put("GLUE_PUBLISHER_TABLE_FORMAT", format);
      lake.environment.put("GLUE_PUBLISHER_METADATA_LOCATION", "s3://lake/meta/");
      for (String day : List.of("mon", "tue")) {
        lake.publish(lake.export(day, "port.ships").files("d=1/a"));
      }
    }
  }
}
