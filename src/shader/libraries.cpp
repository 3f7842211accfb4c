#include "shader/libraries.h"

#include <glslang/Public/ResourceLimits.h>
#include <glslang/Public/ShaderLang.h>
#include <glslang/SPIRV/GlslangToSpv.h>
#include <spirv-tools/optimizer.hpp>

#include <climits>
#include <cstring>
/* Libraries from GCC 13 on leave it to the runtime to set up std::cerr. An older runtime waits for this header. */
#include <iostream>

namespace {

class includer : public glslang::TShader::Includer {
  public:
    explicit includer(const gml_glslang_job *owner) : job(owner) {}

    /* glslang comes here for "file" too, since includeLocal finds nothing. */
    IncludeResult *includeSystem(const char *name, const char * /*includer*/, size_t depth) override {
        gml_glslang_text found = job->include(job->context, name, depth);
        return new IncludeResult(found.name ? found.name : "", found.text, std::strlen(found.text), nullptr);
    }

    void releaseInclude(IncludeResult *result) override { delete result; }

  private:
    const gml_glslang_job *job;
};

bool hand_over(const gml_glslang_job *job, const char *text, bool ok) {
    job->receive(job->context, text, std::strlen(text) + 1);
    return ok;
}

void set_target(glslang::TShader &shader, const gml_glslang_job *job) {
    using namespace glslang;
    const EShTargetClientVersion vulkan[] = {EShTargetVulkan_1_0, EShTargetVulkan_1_1, EShTargetVulkan_1_2,
                                             EShTargetVulkan_1_3};
    const EShTargetLanguageVersion spirv[] = {EShTargetSpv_1_0, EShTargetSpv_1_3, EShTargetSpv_1_5, EShTargetSpv_1_6};
    shader.setEnvInput(EShSourceGlsl, EShLangCompute, EShClientVulkan, 100);
    shader.setEnvClient(EShClientVulkan, vulkan[job->vulkan_minor]);
    shader.setEnvTarget(EShTargetSpv, spirv[job->vulkan_minor]);
}

} // namespace

bool gml_glslang_run(const gml_glslang_job *job) {
    /* Once only: on Windows, glslang 12 replaces its lock at each call, even while another thread holds it. */
    [[maybe_unused]] static const bool is_initialised = glslang::InitializeProcess();
    const char *texts[] = {job->parts[0].text, job->parts[1].text, job->parts[2].text};
    const char *names[] = {job->parts[0].name, job->parts[1].name, job->parts[2].name};
    glslang::TShader shader(EShLangCompute);
    shader.setStringsWithLengthsAndNames(texts, nullptr, names, 3);
    set_target(shader, job);
    /* The device's limits decide, later: past them a case is skipped, not failed. */
    TBuiltInResource limits = *GetDefaultResources();
    limits.maxComputeWorkGroupSizeX = limits.maxComputeWorkGroupSizeY = limits.maxComputeWorkGroupSizeZ = INT_MAX;
    const auto rules = static_cast<EShMessages>(EShMsgSpvRules | EShMsgVulkanRules);
    includer files(job);
    if (job->preprocess_only) {
        std::string text;
        bool ok = shader.preprocess(&limits, 450, ENoProfile, false, false, rules, &text, files);
        return hand_over(job, ok ? text.c_str() : shader.getInfoLog(), ok);
    }
    if (!shader.parse(&limits, 450, false, rules, files))
        return hand_over(job, shader.getInfoLog(), false);
    glslang::TProgram program;
    program.addShader(&shader);
    if (!program.link(rules))
        return hand_over(job, program.getInfoLog(), false);
    glslang::SpvOptions options;
    options.generateDebugInfo = job->line_info;
    std::vector<unsigned> words;
    glslang::GlslangToSpv(*program.getIntermediate(EShLangCompute), words, &options);
    job->receive(job->context, words.data(), 4 * words.size());
    return true;
}

void gml_spirv_fold(const uint32_t *words, size_t count, gml_result_fn receive, void *context) {
    spvtools::Optimizer optimizer(SPV_ENV_UNIVERSAL_1_6);
    optimizer.SetMessageConsumer([](spv_message_level_t, const char *, const spv_position_t &, const char *) {});
    optimizer.RegisterPass(spvtools::CreateFreezeSpecConstantValuePass());
    optimizer.RegisterPass(spvtools::CreateFoldSpecConstantOpAndCompositePass());
    spvtools::OptimizerOptions options;
    options.set_run_validator(false);
    std::vector<uint32_t> folded;
    if (optimizer.Run(words, count, &folded, options))
        receive(context, folded.data(), 4 * folded.size());
}
