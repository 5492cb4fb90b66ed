// mlkem-native: its portable C, for all three parameter sets, which share what they can.
#pragma once

#define MLK_CONFIG_NAMESPACE_PREFIX mlkem
#define MLK_CONFIG_MULTILEVEL_BUILD
#if MLK_CONFIG_PARAMETER_SET == 512
#define MLK_CONFIG_MULTILEVEL_WITH_SHARED
#else
#define MLK_CONFIG_MULTILEVEL_NO_SHARED
#endif
#define MLK_CONFIG_NO_RANDOMIZED_API
#define MLK_CONFIG_SERIAL_FIPS202_ONLY
#define MLK_CONFIG_FIPS202_CUSTOM_HEADER "mlkem_native_fips202.h"
