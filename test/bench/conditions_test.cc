// SPDX-License-Identifier: GPL-2.0-only
#include <filesystem>
#include <fstream>

#include <gtest/gtest.h>

#include <conditions.h>

namespace {

class Conditions : public testing::Test {
protected:
	std::string root = testing::TempDir() + "conditions-XXXXXX";
	conditions found = {};

	void SetUp() override
	{
		ASSERT_TRUE(mkdtemp(root.data()));
	}

	void TearDown() override
	{
		conditions_free(&found);
		std::filesystem::remove_all(root);
	}

	/* Add a file, and read the conditions of CPU 3 again. */
	void with(const std::string &name, const std::string &text)
	{
		std::filesystem::path path = root + "/" + name;

		std::filesystem::create_directories(path.parent_path());
		std::ofstream(path) << text << '\n';
		conditions_free(&found);
		conditions_read(&found, root.c_str(), 3);
	}

	void with_cpu(const std::string &name, const std::string &text)
	{
		with("sys/devices/system/cpu/" + name, text);
	}
};

TEST_F(Conditions, FrequencyScalingIsTheGovernorOrBoost)
{
	with_cpu("cpu0/cpufreq/scaling_governor", "powersave");
	EXPECT_FALSE(frequency_may_vary(&found));
	with_cpu("cpu3/cpufreq/scaling_governor", "schedutil");
	EXPECT_STREQ(found.governor, "schedutil");
	EXPECT_TRUE(frequency_may_vary(&found));
	with_cpu("cpu3/cpufreq/scaling_governor", "performance");
	EXPECT_FALSE(frequency_may_vary(&found));
	with_cpu("intel_pstate/no_turbo", "0");
	EXPECT_TRUE(frequency_may_vary(&found));
	with_cpu("intel_pstate/no_turbo", "1");
	EXPECT_FALSE(frequency_may_vary(&found));
	with_cpu("cpufreq/boost", "1");
	EXPECT_TRUE(frequency_may_vary(&found));
}

TEST_F(Conditions, MitigationsAreSorted)
{
	with_cpu("vulnerabilities/spectre_v2", "Mitigation: Retpolines");
	with_cpu("vulnerabilities/mds", "Not affected");
	ASSERT_EQ(found.nr_mitigations, 2U);
	EXPECT_STREQ(found.mitigations[0].flaw, "mds");
	EXPECT_STREQ(found.mitigations[1].state, "Mitigation: Retpolines");
}

TEST_F(Conditions, Platform)
{
	with("proc/loadavg", "2.50 1.00 0.10 1/90 1234");
	EXPECT_EQ(found.load, 2.5);
	EXPECT_EQ(found.platform, PLATFORM_HARDWARE);
	with("proc/cpuinfo", "processor: 0\nflags: fpu hypervisor lm");
	EXPECT_EQ(found.platform, PLATFORM_VIRTUAL);
	with("proc/sys/kernel/arch", "alpha");
	EXPECT_EQ(found.platform, PLATFORM_EMULATED);
}

} // namespace
