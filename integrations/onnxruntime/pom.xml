<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.holdgate</groupId>
    <artifactId>holdgate-integrations</artifactId>
    <version>0.2.0</version>
  </parent>

  <artifactId>holdgate-onnxruntime</artifactId>
  <description>An ONNX Runtime session whose outputs come back as held acts.</description>

  <properties>
    <holdgate.module>dev.holdgate.onnxruntime</holdgate.module>
    <holdgate.skipDouble>false</holdgate.skipDouble>
    <!-- The tests run on the newest supported runtime, and again on this one: the oldest, unless another is named. -->
    <ort.artifact>onnxruntime</ort.artifact>
    <ort.version>1.16.0</ort.version>
  </properties>

  <dependencies>
    <dependency>
      <groupId>com.microsoft.onnxruntime</groupId>
      <artifactId>onnxruntime</artifactId>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>ai.djl.huggingface</groupId>
      <artifactId>tokenizers</artifactId>
      <version>0.36.0</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <executions>
          <execution>
            <id>other-runtime</id>
            <goals>
              <goal>test</goal>
            </goals>
            <configuration>
              <excludedGroups>${holdgate.excludedTags}</excludedGroups>
              <reportNameSuffix>${ort.version}</reportNameSuffix>
              <classpathDependencyExcludes>com.microsoft.onnxruntime:onnxruntime</classpathDependencyExcludes>
              <additionalClasspathDependencies>
                <dependency>
                  <groupId>com.microsoft.onnxruntime</groupId>
                  <artifactId>${ort.artifact}</artifactId>
                  <version>${ort.version}</version>
                </dependency>
              </additionalClasspathDependencies>
              <systemPropertyVariables>
                <holdgate.onnxruntime>${ort.version}</holdgate.onnxruntime>
              </systemPropertyVariables>
            </configuration>
          </execution>
          <!-- LangChain4j's embedding models bring this one. -->
          <execution>
            <id>langchain4j-runtime</id>
            <goals>
              <goal>test</goal>
            </goals>
            <configuration>
              <excludedGroups>${holdgate.excludedTags}</excludedGroups>
              <reportNameSuffix>1.20.0</reportNameSuffix>
              <classpathDependencyExcludes>com.microsoft.onnxruntime:onnxruntime</classpathDependencyExcludes>
              <additionalClasspathDependencies>
                <dependency>
                  <groupId>com.microsoft.onnxruntime</groupId>
                  <artifactId>onnxruntime</artifactId>
                  <version>1.20.0</version>
                </dependency>
              </additionalClasspathDependencies>
              <systemPropertyVariables>
                <holdgate.onnxruntime>1.20.0</holdgate.onnxruntime>
              </systemPropertyVariables>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
