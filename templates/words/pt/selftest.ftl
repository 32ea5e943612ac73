step-selftest = Autoteste
step-selftest-about = Experimente as contas reais com rascunhos que são logo apagados, antes de finalizar o que quer que seja.
step-selftest-summary = { $state ->
    [passed] Passou.
    [failed] Falhou. Veja o que corrigir.
    [overridden] Um administrador permitiu finalizar sem o autoteste passar.
   *[untested] É necessário antes de finalizar documentos automaticamente.
    }
audit-selftest_started = Iniciou um autoteste
audit-selftest_overridden = Permitiu finalizar sem o autoteste passar
done-selftest_overridden = Ficou registado. A empresa já pode passar a finalizar.
refusal-selftest_unconnected = O autoteste precisa da Stripe e do programa de faturação. Ligue primeiro os dois.
refusal-selftest_awaits_takeover = Este servidor não contacta os programas de faturação até alguém confirmar que nenhum outro corre com os mesmos dados. Confirme isso primeiro.
refusal-selftest_required = Os documentos só são finalizados automaticamente depois de o autoteste passar. Faça-o na configuração da empresa, ou deixe por agora os documentos em rascunho.
finding-selftest_due-title = Autoteste por fazer
finding-selftest_due = { $state ->
    [failed] O último autoteste da empresa falhou.
   *[untested] A conta de faturação da empresa ainda não fez o autoteste.
    } As vendas continuam como até aqui.
finding-selftest_due-advice = Faça-o na configuração da empresa. Não emite nada.
finding-receipt_series_differs-title = Recibo noutra série
finding-receipt_series_differs = O programa de faturação emitiu { $document }, embora tenha sido pedida a série { $series }.
finding-receipt_series_differs-advice = O recibo é válido. Torne essa série a predefinida para recibos no programa, ou justifique a diferença.

selftest-open = Abrir o autoteste
selftest-use-drafts = Começar antes com rascunhos
selftest-before = O que o autoteste faz
selftest-notice = Lê da Stripe e do programa de faturação, e cria alguns rascunhos, relê-os e apaga-os. Nunca finaliza nem envia um documento, nem emite um recibo.
selftest-start = Fazer o autoteste
selftest-again = Repetir o autoteste
selftest-running = O autoteste está a decorrer
selftest-leave = Pode demorar alguns minutos. Esta página atualiza-se sozinha, e pode sair dela. Não finalize os rascunhos de teste.
selftest-passed = O autoteste passou.
selftest-limits = Os rascunhos não mostram como correm a finalização, os recibos e o e-mail, pelo que deve ler o primeiro documento final.
selftest-failed = { $count ->
    [one] O autoteste falhou numa verificação.
   *[other] O autoteste falhou em { $count } verificações.
    }
selftest-by = Iniciado em { $time } por { $who }
selftest-override = Permitir finalizar sem o autoteste passar
selftest-override-about = Para uma verificação que não consegue passar e não diz respeito a esta empresa, como a de compradores estrangeiros quando não os tem. Cada rascunho continua a ser comparado com a venda antes de ser finalizado. O seu nome e o motivo ficam registados.
selftest-override-note = Motivo
selftest-override-submit = Permitir finalizar
selftest-overridden = Em { $time }, { $who } permitiu finalizar sem o autoteste passar:
selftest-verdict-passed = Passou
selftest-verdict-noted = Nota
selftest-verdict-skipped = Não testado
selftest-verdict-failed = Falhou

selftest-ask-for-help = Se isso não resolver, quem gere o servidor pode enviar o ficheiro escrito por «faturista support-bundle» a quem mantém o Faturista.
selftest-check-stripe = Permissões da Stripe
selftest-cure-stripe = Edite a chave restrita na Stripe, ou ligue uma nova, e repita o autoteste.
selftest-check-settings = Séries e impostos
selftest-cure-settings = Verifique as credenciais do programa de faturação, as séries e as regras de IVA na configuração da empresa, e repita o autoteste.
selftest-check-draft = Um rascunho simples
selftest-cure-draft = Verifique se o plano da conta permite novos documentos, e se a conta não junta descontos nem retenções por omissão. { selftest-ask-for-help }
selftest-check-search = Pesquisa por referência
selftest-cure-search = Nenhuma venda é emitida enquanto esta pesquisa falhar. Repita o autoteste. { selftest-ask-for-help }
selftest-check-price = Um preço com IVA incluído
selftest-cure-price = Vendas assim ficariam em revisão. Verifique as opções de arredondamento e de casas decimais da conta. { selftest-ask-for-help }
selftest-check-taxes = Os impostos da empresa
selftest-cure-taxes = As vendas com esse imposto ficariam em revisão. Verifique-o no programa de faturação, que pode precisar do OSS ativo para o IVA de outro país, ou escolha outro nas regras de IVA.
selftest-check-exemption = Uma isenção
selftest-cure-exemption = As vendas isentas ficariam em revisão. Verifique se o programa de faturação tem esse código de isenção e um imposto de 0%. { selftest-ask-for-help }
selftest-check-foreign_consumer = Um consumidor no estrangeiro
selftest-cure-foreign_consumer = As vendas a consumidores no estrangeiro ficariam em revisão, para serem faturadas à mão. Se a empresa não as tem, um administrador pode permitir finalizar mesmo assim.
selftest-check-eu_business = Uma empresa da UE
selftest-cure-eu_business = As vendas a empresas da UE podem ficar em revisão. Se o programa só recusou por o número de IVA ser inventado, ou se a empresa não tem essas vendas, um administrador pode permitir finalizar mesmo assim.
selftest-check-repeated_key = Um pedido repetido
selftest-cure-repeated_key = Repita o autoteste. { selftest-ask-for-help }
selftest-check-particulars = Particularidades do programa
selftest-cure-particulars = Repita o autoteste. { selftest-ask-for-help }
selftest-check-issued = Leitura de uma fatura emitida
selftest-cure-issued = A associação de documentos, os recibos, as notas de crédito e a recuperação de uma cópia dependem destas leituras. Repita o autoteste. { selftest-ask-for-help }
selftest-check-pdf = O PDF de uma fatura
selftest-cure-pdf = Abra os PDF no programa de faturação.
selftest-check-old_date = Uma data anterior à da série
selftest-cure-old_date = Repita o autoteste. { selftest-ask-for-help }
selftest-check-credit_note = Uma nota de crédito
selftest-cure-credit_note = As notas de crédito teriam de ser feitas à mão e associadas. Verifique a série das notas de crédito. { selftest-ask-for-help }
selftest-check-cleanup = Limpeza
selftest-cure-cleanup = No programa de faturação, apague esses rascunhos ou anule esses documentos. Depois repita o autoteste.

selftest-check-others = As restantes verificações
selftest-not-reached = Ficaram por fazer, devido à falha.
selftest-overdue = O autoteste esgotou o tempo.
selftest-account-changed = Foi ligada outra conta de faturação durante o autoteste.
selftest-interrupted = O autoteste parou, porque um dos seus rascunhos foi finalizado.
selftest-differs = O rascunho não ficou como foi enviado: { $what ->
    [total] o total é { $found } €, e não { $wanted } €.
    [rounding] o total é { $found } €, e não { $wanted } €. { rounding-cure }
    [vat] o IVA difere.
    [lines] a linha ou a sua taxa difere.
    [exemption] o código de isenção difere.
    [buyer] o NIF do comprador difere.
    [series] está noutra série.
    [date] a data difere.
    [type] é de outro tipo.
   *[terms] tem um desconto, uma retenção, uma moeda ou um comprador que não foi pedido.
    }
selftest-stripe-passed = A chave tem todas as permissões de leitura de que o Faturista precisa.
selftest-stripe-lacks = A chave não pode ler: { $names }.
selftest-settings-passed = A conta tem as séries, comunicadas à AT, e todos os impostos indicados nas regras.
selftest-settings-unusable = As definições não correspondem à conta.
selftest-draft-passed = Um rascunho de { $kind } para a série { $series } ficou como foi enviado.
selftest-lesson-series_by_id = O programa não escolhe a série { $series } pelo nome. A esta conta o Faturista envia também o identificador da série, o que funciona.
selftest-search-passed = Um rascunho novo foi encontrado em { $lag } s. Depois de uma resposta perdida, o Faturista espera { $wait } s antes de pesquisar.
selftest-search-missed = Um rascunho novo não foi encontrado em { $lag } s, pelo que a pesquisa omite rascunhos ou é muito lenta. Depois de uma resposta perdida, o Faturista espera { $wait } s, e pode deixar um rascunho a mais.
selftest-price-passed = { $price } € com { $rate }% incluídos ficou certo ao cêntimo.
selftest-lesson-net_prices = O programa altera um preço como { $price } € com { $rate }% incluídos. A esta conta o Faturista envia preços sem IVA, com um desconto ínfimo quando é preciso, o que fica certo ao cêntimo.
selftest-no-vat = A empresa não liquida IVA.
selftest-no-rules = Ainda nenhuma regra de IVA indica um imposto do programa.
selftest-taxes-passed = Um rascunho ficou certo com cada um: { $names }.
selftest-taxes-failed = Um rascunho com { $name } foi recusado ou ficou diferente.
selftest-no-exempt-tax = A conta não tem um imposto de 0% para as vendas isentas.
selftest-exemption-passed = Um rascunho manteve o código { $code }.
selftest-exemption-unshown = O código { $code } foi aceite, mas um rascunho não o mostra. Procure-o no primeiro documento isento.
selftest-consumer-passed = Um rascunho para um consumidor em Espanha, sem NIF, foi aceite com esse país.
selftest-business-passed = Um rascunho para uma empresa alemã manteve o seu número de IVA.
selftest-lesson-bare_vat_ids = O programa recusa um número de IVA com o país à frente. A esta conta o Faturista envia o número e o país em separado, o que funciona.
selftest-no-keys = O programa não tem uma chave para pedidos repetidos. O Faturista não precisa dela.
selftest-key-replayed = O mesmo pedido, enviado duas vezes, deu o mesmo rascunho.
selftest-key-ignored = O mesmo pedido, enviado duas vezes, deu dois rascunhos. O Faturista nunca finaliza mais do que um.
selftest-key-refused = O segundo de dois pedidos iguais não foi aceite. O Faturista procura então o primeiro.
selftest-not-deleted = O rascunho { $reference } ainda pode ser lido depois de apagado.
selftest-no-invoice = A conta não tem nenhuma fatura do último ano com que testar. Repita o autoteste quando tiver.
selftest-number-missed = { $number } não é encontrada pelo seu número.
selftest-reference-missed = { $number } não é encontrada pela sua referência.
selftest-issued-passed = { $number } foi encontrada pelo seu número, e foi possível listar os documentos ligados a ela.
selftest-pdf-passed = O PDF foi descarregado.
selftest-series-unused = A série da empresa ainda não tem faturas deste tipo.
selftest-date-accepted = Um rascunho pode ter uma data anterior à que a série atingiu. Se a finalização a recusar, o Faturista usa uma posterior.
selftest-date-refused = Uma data anterior à que a série atingiu é logo recusada, e o Faturista usa então uma posterior.
selftest-date-unrecognised = Um rascunho com uma data anterior foi recusado ou alterado de um modo que o Faturista não reconhece. Uma venda assim ficaria em revisão.
selftest-credit-passed = Foi aceite um rascunho de nota de crédito para { $number }.
selftest-cleanup-passed = Não ficou nenhum rascunho conhecido do autoteste.
selftest-left-behind = Não foi possível apagar estes rascunhos: { $references }.
selftest-finalised = Estes rascunhos de teste foram finalizados no programa de faturação: { $numbers }.
